package com.shop;

final class Product {
    final int id;
    final String name;
    final int cents;

    Product(int id, String name, int cents) {
        this.id = id;
        this.name = name;
        this.cents = cents;
    }

    String toJson() {
        return String.format("{\"id\":%d,\"name\":\"%s\",\"price\":%.2f}", id, name, cents / 100.0);
    }
}

package com.shop;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The products, and a search that forgives typing errors at a high price. */
final class Catalog {
    static final List<Product> PRODUCTS = invent();

    private Catalog() {}

    private static List<Product> invent() {
        String[] styles = {"small", "large", "classic", "modern", "folding", "handmade", "travel",
            "deluxe", "basic", "vintage", "compact", "outdoor"};
        String[] kinds = {"wireless", "ceramic", "leather", "wooden", "steel", "glass", "woollen",
            "bamboo", "copper", "linen"};
        String[] things = {"keyboard", "tea pot", "notebook", "lamp", "chair", "backpack", "clock",
            "speaker", "blanket", "umbrella", "kettle", "mirror"};
        Random random = new Random(1);
        List<Product> products = new ArrayList<>();
        for (String style : styles) {
            for (String kind : kinds) {
                for (String thing : things) {
                    String name = style + " " + kind + " " + thing;
                    products.add(new Product(products.size(), name, 199 + random.nextInt(20_000)));
                }
            }
        }
        return List.copyOf(products);
    }

    static Product closest(String query) {
        Product best = null;
        int least = Integer.MAX_VALUE;
        for (Product product : PRODUCTS) {
            int distance = editDistance(query, product.name);
            if (distance < least) {
                least = distance;
                best = product;
            }
        }
        return best;
    }

    /** The demo's hot method: every search compares its text with every product. */
    static int editDistance(String typed, String name) {
        char[] from = typed.toCharArray();
        char[] to = name.toCharArray();
        int[] row = new int[to.length + 1];
        for (int j = 0; j <= to.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length; i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length; j++) {
                int replace = diagonal + (from[i] == to[j] ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length];
    }
}

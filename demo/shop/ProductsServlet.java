package com.shop;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Comparator;
import java.util.stream.Collectors;

@WebServlet("/products")
public final class ProductsServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.setContentType("application/json");
        response.getWriter().println(cheapest(60));
    }

    private static String cheapest(int count) {
        return Catalog.PRODUCTS.stream()
                .sorted(Comparator.comparingInt(product -> product.cents))
                .limit(count)
                .map(Product::toJson)
                .collect(Collectors.joining(",", "[", "]"));
    }
}

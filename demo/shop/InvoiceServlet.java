package com.shop;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;

@WebServlet("/invoice")
public final class InvoiceServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.setContentType("application/gzip");
        try (OutputStream out = new GZIPOutputStream(response.getOutputStream())) {
            out.write(render(250).getBytes(StandardCharsets.UTF_8));
        }
    }

    /** The demo's garbage: each line copies all the lines before it. */
    private static String render(int lines) {
        String text = "";
        for (Product product : Catalog.PRODUCTS.subList(0, lines)) {
            text += product.name + "\t" + product.cents + "\n";
        }
        return text;
    }
}

package com.shop;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Finds the median of the same prices twice, with each way of sorting. */
@WebServlet("/prices")
public final class PricesServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final int PRICES = 500;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        int[] slow = Catalog.PRODUCTS.stream().limit(PRICES).mapToInt(each -> each.cents).toArray();
        int[] fast = slow.clone();
        Sorting.bubbleSort(slow);
        Sorting.quicksort(fast, 0, PRICES - 1);
        response.setContentType("application/json");
        response.getWriter().println("[" + slow[PRICES / 2] + "," + fast[PRICES / 2] + "]");
    }
}

package com.shop;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InterruptedIOException;

@WebServlet("/checkout")
public final class CheckoutServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    /** The demo's hot lock: it is held while the payment is approved. */
    static final class OrderBook {
        static final OrderBook INSTANCE = new OrderBook();
        private long orders;

        synchronized long place() throws InterruptedException {
            approvePayment();
            return ++orders;
        }

        private static void approvePayment() throws InterruptedException {
            Thread.sleep(15);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        try {
            long order = OrderBook.INSTANCE.place();
            response.setContentType("text/plain");
            response.getWriter().println("Order " + order + " is placed.");
        } catch (InterruptedException e) {
            throw new InterruptedIOException("The shop is closing");
        }
    }
}

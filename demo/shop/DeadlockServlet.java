package com.shop;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Starts two jobs that take the same two locks in opposite orders. The shop stays open. */
@WebServlet("/deadlock")
public final class DeadlockServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    static final class Warehouse {
        private final Lock accounts = new ReentrantLock();
        private final Phaser bothBegun = new Phaser(2);

        synchronized void restock() {
            bothBegun.arriveAndAwaitAdvance();
            accounts.lock();
            accounts.unlock();
        }

        void audit() {
            accounts.lock();
            try {
                bothBegun.arriveAndAwaitAdvance();
                countStock();
            } finally {
                accounts.unlock();
            }
        }

        private synchronized int countStock() {
            return Catalog.PRODUCTS.size();
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Warehouse warehouse = new Warehouse();
        start("restocking", warehouse::restock);
        start("audit", warehouse::audit);
        response.setContentType("text/plain");
        response.getWriter().println("The restocking and the audit now wait for each other.");
    }

    private static void start(String name, Runnable job) {
        Thread thread = new Thread(job, name);
        thread.setDaemon(true);
        thread.start();
    }
}

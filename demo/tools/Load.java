package demo;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Random;

/** Plays the shop's customers until the shop closes: {@code Load URL}. */
public final class Load {
    private static final int CUSTOMERS = 4;
    /** A page is asked for as often as it stands here. */
    private static final List<String> PAGES = List.of(
            "/search?q=wireles+keybord",
            "/search?q=ceramik+tea+pot",
            "/search?q=lether+notebok",
            "/products",
            "/products",
            "/prices",
            "/checkout",
            "/checkout",
            "/invoice");

    private Load() {}

    public static void main(String[] args) {
        for (int i = 0; i < CUSTOMERS; i++) {
            Random random = new Random(i);
            new Thread(() -> browse(args[0], random), "customer-" + i).start();
        }
        System.out.println("ready");
    }

    private static void browse(String shop, Random random) {
        try {
            while (true) {
                URI page = URI.create(shop + PAGES.get(random.nextInt(PAGES.size())));
                try (InputStream body = page.toURL().openStream()) {
                    body.transferTo(OutputStream.nullOutputStream());
                }
                // Business swells and ebbs, which gives the charts a shape.
                double tide = 1 + 0.6 * Math.sin(System.nanoTime() / 3e9);
                Thread.sleep((long) (tide * (4 + random.nextInt(8))));
            }
        } catch (IOException | InterruptedException e) {
            System.err.println("A customer left: " + e);
        }
    }
}

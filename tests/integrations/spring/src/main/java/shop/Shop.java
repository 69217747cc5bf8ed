package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Prices a thousand items: once with an argument, and otherwise until it is ended. */
@SpringBootApplication
public class Shop {
    int price(int item) {
        return Integer.toString(item).hashCode();
    }

    public static void main(String[] args) throws InterruptedException {
        Shop shop = SpringApplication.run(Shop.class, args).getBean(Shop.class);
        System.out.println("ready");
        do {
            for (int item = 0; item < 1000; item++) {
                shop.price(item);
            }
            Thread.sleep(10);
        } while (args.length == 0);
    }
}

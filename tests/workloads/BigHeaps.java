import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Fills the heap and dumps it: SHAPE COUNT FILE. */
public class BigHeaps {
    static final class Customer {
        String name;
        final List<Purchase> purchases = new ArrayList<>(2);
        Customer friend;
        long since;
    }

    static final class Purchase {
        Customer buyer;
        int cents;
    }

    static Object held;

    /** Ten objects each, with references that cross the whole heap. */
    private static Object customers(int count) {
        Random random = new Random(1);
        Map<Long, Customer> byNumber = new HashMap<>();
        Customer[] all = new Customer[count];
        for (int i = 0; i < count; i++) {
            Customer customer = new Customer();
            customer.name = "customer-" + i;
            for (int k = 0; k < 3; k++) {
                Purchase purchase = new Purchase();
                purchase.buyer = customer;
                purchase.cents = random.nextInt();
                customer.purchases.add(purchase);
            }
            all[i] = customer;
            byNumber.put((long) i, customer);
        }
        for (Customer customer : all) {
            customer.friend = all[random.nextInt(count)];
        }
        return byNumber;
    }

    private static Object list(int count) {
        List<Object> list = new LinkedList<>();
        for (int i = 0; i < count; i++) {
            list.add(null);
        }
        return list;
    }

    public static void main(String[] arguments) throws IOException {
        int count = Integer.parseInt(arguments[1]);
        switch (arguments[0]) {
            case "customers":
                held = customers(count);
                break;
            case "list":
                held = list(count);
                break;
            default:
                held = new byte[count][256 << 20];
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(arguments[2], true);
    }
}

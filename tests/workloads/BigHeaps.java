import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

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

    /** A real program's heap: the compiler's, once it has analysed so many classes. */
    private static Object compiler(int count) throws ReflectiveOperationException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            sources.add(source(i));
        }
        Object task = ToolProvider.getSystemJavaCompiler().getTask(null, null, null, null, null, sources);
        return new Object[] {
            task, Class.forName("com.sun.source.util.JavacTask").getMethod("analyze").invoke(task)
        };
    }

    private static JavaFileObject source(int number) {
        StringBuilder text = new StringBuilder("import java.util.*; class C" + number + " {");
        for (int i = 0; i < 10; i++) {
            text.append("int m" + i + "(Map<String, List<C" + number / 2 + ">> map) { int n = 0;")
                    .append("for (String key : map.keySet()) if (key.equals(\"k" + i + "\"))")
                    .append(" n += map.get(key).get(0).m0(null); return n; }");
        }
        return new SimpleJavaFileObject(URI.create("C" + number + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return text + "}";
            }
        };
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        int count = Integer.parseInt(arguments[1]);
        switch (arguments[0]) {
            case "customers":
                held = customers(count);
                break;
            case "list":
                held = list(count);
                break;
            case "javac":
                held = compiler(count);
                break;
            default:
                held = new byte[count][256 << 20];
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(arguments[2], true);
    }
}

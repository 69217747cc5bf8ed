import java.util.ArrayList;
import java.util.List;

/** Nearly all its time is in distance(), which C2 inlines beside a call that it inlines late. */
public final class Strays {
    private static volatile Object sink;

    private Strays() {}

    static int distance(char[] from, char[] to, int[] row) {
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

    static Integer box(int value) {
        return value;
    }

    static void search(char[] query, List<char[]> names) {
        int[] row = new int[64];
        for (char[] name : names) {
            sink = box(1000 + distance(query, name, row));
        }
    }

    static void measured(char[] query, List<char[]> names, long deadline) {
        while (System.nanoTime() < deadline) {
            search(query, names);
        }
    }

    public static void main(String[] args) {
        char[] query = "a small wooden table with two drawers".toCharArray();
        List<char[]> names = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            names.add(("large steel wardrobe with mirror " + i).toCharArray());
        }
        for (int i = 0; i < 20_000; i++) {
            search(query, names);
        }
        measured(query, names, System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9));
    }
}

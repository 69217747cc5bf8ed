import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** For each line of input, prints how far into a method's bytecode its one call is. */
public final class OwnBytecode {
    private OwnBytecode() {}

    static int position() {
        return StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getByteCodeIndex();
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        while (input.readLine() != null) {
            System.out.println(position());
        }
    }
}

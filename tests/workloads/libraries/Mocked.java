import org.mockito.Mockito;

/** Has Mockito rewrite a final class in the middle of its use. */
public final class Mocked {
    private Mocked() {}

    static final class Service {
        int answer() {
            return 42;
        }
    }

    public static void main(String[] args) {
        int before = new Service().answer();
        Service mock = Mockito.mock(Service.class);
        Mockito.when(mock.answer()).thenReturn(7);
        System.out.println(before + " " + mock.answer() + " " + new Service().answer());
    }
}

package sonde.api;

/** A named stretch of time, from {@link Sonde#span}. It is recorded when it is first closed. */
public final class Span implements AutoCloseable {
    static final Span NONE = new Span(null);

    private final long begin = System.nanoTime();
    private String name;

    Span(String name) {
        this.name = name;
    }

    @Override
    public void close() {
        String open = name;
        if (open != null) {
            name = null;
            Sonde.report(open, Math.max(System.nanoTime() - begin, 1));
        }
    }
}

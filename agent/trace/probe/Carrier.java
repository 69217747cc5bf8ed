package sonde.probe;

/** Only for compiling: the agent puts java.lang.Thread in its place. */
final class Carrier {
    /** Becomes currentThread() on a JDK that has no virtual threads. */
    static native Thread currentCarrierThread();
}

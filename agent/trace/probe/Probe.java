package sonde.probe;

/**
 * What instrumented code calls. The agent defines it as java.lang.SondeProbe, which every class
 * loader and module can see.
 *
 * <p>It works on native memory, whose layout arena.h explains, and so allocates nothing on the
 * heap. It calls only native methods, so it cannot come back into itself when the JDK is traced.
 * The common case is a few loads and stores; all that is rare is left to C.
 *
 * <p>A token stands for one call: its node, the caller's node, and the tree's generation. Calls
 * that outlive their tree find that the generation differs, and touch nothing.
 */
public final class Probe {
    private static final Unsafe U = Unsafe.getUnsafe();
    // The agent puts the arena's address in place of this text.
    private static final long BASE = Long.parseLong("sonde/probe/BASE");
    private static final long TID = offsetOfThreadId();

    private static final long GENERATION = BASE + 128;
    private static final long DEPTH_LIMIT = BASE + 132;
    private static final long EXHAUSTED = BASE + 136;
    private static final long CONTEXT_SLOTS = BASE + 0x1000;
    private static final long COUNTER_SLOTS = BASE + 0x41000;
    private static final int SLOT_MASK = 0xFFFF;

    private static final long CONTEXT_TID = BASE;
    private static final long CONTEXT_CURRENT = BASE + 8;
    private static final long CONTEXT_GENERATION = BASE + 12;
    private static final long CONTEXT_NEXT = BASE + 16;
    private static final long CONTEXT_FOLD_POINT = BASE + 20;
    private static final long CONTEXT_FOLD_TABLE = BASE + 24;
    private static final long CONTEXT_UNPLACED_CALLS = BASE + 32;

    private static final long NODE_KEY = BASE;
    private static final long NODE_NEXT = BASE + 4;
    private static final long NODE_CONTEXT = BASE + 8;
    private static final long NODE_EXIT_STAMP = BASE + 12;
    private static final long NODE_LINE_STAMP = BASE + 14;
    private static final long NODE_CALLS = BASE + 16;
    private static final long NODE_DEPTH = BASE + 24;
    private static final long NODE_GENERATION = BASE + 28;
    private static final long NODE_DELEGATING = BASE + 30;
    private static final long NODE_CHILDREN = BASE + 32;
    private static final int NODE_SHIFT = 6;
    private static final int CHILD_MASK = 7;
    private static final int FOLD_MASK = 1023;
    private static final int FOLDED = Integer.MAX_VALUE;
    private static final int TIMED = Integer.MIN_VALUE;
    private static final long UNTRACED = 0xFFFF;

    private Probe() {}

    @Hidden
    public static void count(int site) {
        long tid = U.getLong(Carrier.currentCarrierThread(), TID);
        long slot = COUNTER_SLOTS + ((tid & SLOT_MASK) << 4);
        if (U.getLong(null, slot) == ~tid) {
            long counter = U.getLong(null, slot + 8) + ((long) site << 3);
            U.putLong(null, counter, U.getLong(null, counter) + 1);
        } else {
            countElsewhere(tid, site);
        }
    }

    @Hidden
    @DontInline
    private static void countElsewhere(long tid, int site) {
        long slot = COUNTER_SLOTS + (((tid ^ 1) & SLOT_MASK) << 4);
        if (U.getLong(null, slot) == ~tid) {
            long counter = U.getLong(null, slot + 8) + ((long) site << 3);
            U.putLong(null, counter, U.getLong(null, counter) + 1);
        } else {
            countInC(tid, site);
        }
    }

    @Hidden
    public static long enter(int site) {
        long tid = U.getLong(Thread.currentThread(), TID);
        long context = U.getInt(null, CONTEXT_SLOTS + ((tid & SLOT_MASK) << 2));
        long caller = U.getInt(null, CONTEXT_CURRENT + context);
        long node = childOf(caller, site);
        return matches(context, tid, node, site) ? step(context, caller, node) : search(site);
    }

    /** A whole call of a method that calls nothing and takes no time to speak of. */
    @Hidden
    public static void pass(int site) {
        long tid = U.getLong(Thread.currentThread(), TID);
        long context = U.getInt(null, CONTEXT_SLOTS + ((tid & SLOT_MASK) << 2));
        long node = childOf(U.getInt(null, CONTEXT_CURRENT + context), site);
        if (matches(context, tid, node, site)) {
            U.putLong(null, NODE_CALLS + node, U.getLong(null, NODE_CALLS + node) + 1);
        } else {
            passSlowly(site);
        }
    }

    @Hidden
    @DontInline
    private static void passSlowly(int site) {
        exit(search(site));
    }

    @Hidden
    @ForceInline
    private static long childOf(long caller, int site) {
        return U.getInt(null, NODE_CHILDREN + caller + ((site & CHILD_MASK) << 2));
    }

    /** One branch for both tests keeps the inlined code small. */
    @Hidden
    @ForceInline
    private static boolean matches(long context, long tid, long node, int site) {
        return (U.getLong(null, CONTEXT_TID + context) ^ tid
                | U.getInt(null, NODE_KEY + node) ^ site) == 0;
    }

    @Hidden
    @ForceInline
    private static long step(long context, long caller, long node) {
        U.putLong(null, NODE_CALLS + node, U.getLong(null, NODE_CALLS + node) + 1);
        U.putInt(null, CONTEXT_CURRENT + context, (int) node);
        return node << 34 | caller << 10 | U.getInt(null, CONTEXT_GENERATION + context);
    }

    @Hidden
    @DontInline
    private static long search(int site) {
        Thread thread = Thread.currentThread();
        long tid = U.getLong(thread, TID);
        // A thread that is still constructing its own Thread object has no id.
        if (tid == 0 || U.getInt(null, GENERATION) == 0) {
            return UNTRACED;
        }

        long context = U.getInt(null, CONTEXT_SLOTS + ((tid & SLOT_MASK) << 2));
        for (int hops = 0; U.getLong(null, CONTEXT_TID + context) != tid; hops++) {
            // Other threads change this chain, so only C, under its lock, can say that it lacks us.
            if (context == 0 || hops == 8) {
                context = attach(thread, tid, thread != Carrier.currentCarrierThread());
                if (context == 0) {
                    return UNTRACED;
                }
                break;
            }
            context = U.getInt(null, CONTEXT_NEXT + context);
        }

        long caller = U.getInt(null, CONTEXT_CURRENT + context);
        long children = NODE_CHILDREN + caller + ((site & CHILD_MASK) << 2);
        int depth = U.getInt(null, NODE_DEPTH + caller);
        long node = depth == FOLDED ? 0 : find(children, site);
        if (node != 0 && U.getInt(null, NODE_KEY + node) == site) {
            return step(context, caller, node);
        }
        if (node != 0 || depth < U.getInt(null, DEPTH_LIMIT)) {
            return enterInC((int) context, (int) node, site);
        }

        long table = U.getInt(null, CONTEXT_FOLD_TABLE + context);
        node = table == 0 ? 0 : find(BASE + table + ((site & FOLD_MASK) << 2), site);
        if (node == 0) {
            if (U.getInt(null, EXHAUSTED) == 0) {
                return enterInC((int) context, 0, site);
            }
            long unplaced = CONTEXT_UNPLACED_CALLS + context;
            U.putLong(null, unplaced, U.getLong(null, unplaced) + 1);
            return UNTRACED;
        }
        if (depth == FOLDED) {
            U.putInt(null, children, (int) node);
        } else {
            U.putInt(null, CONTEXT_FOLD_POINT + context, (int) caller);
        }
        return step(context, caller, node);
    }

    /** Returns a site's node in a chain, now at its head, or 0. */
    @Hidden
    @ForceInline
    private static long find(long head, int site) {
        long link = head;
        int node = U.getInt(null, link);
        while (node != 0 && (U.getInt(null, NODE_KEY + node) & ~TIMED) != site) {
            link = NODE_NEXT + node;
            node = U.getInt(null, link);
        }
        if (node != 0 && link != head) {
            U.putInt(null, link, U.getInt(null, NODE_NEXT + node));
            U.putInt(null, NODE_NEXT + node, U.getInt(null, head));
            U.putInt(null, head, node);
        }
        return node;
    }

    /** Goes back to the caller's node, wherever the thread is: exits that were lost do no harm. */
    @Hidden
    public static void exit(long token) {
        long node = token >>> 40 << NODE_SHIFT;
        if (U.getShort(null, NODE_EXIT_STAMP + node) == (short) token) {
            long context = U.getInt(null, NODE_CONTEXT + node);
            U.putInt(null, CONTEXT_CURRENT + context, (int) (token >>> 10) & 0x3FFFFFC0);
        } else {
            exitSlowly(token, false);
        }
    }

    /** An exception leaves a constructor, and so those that called it as super() or this(). */
    @Hidden
    public static void abandon(long token) {
        exitSlowly(token, true);
    }

    @Hidden
    @DontInline
    private static void exitSlowly(long token, boolean abandons) {
        if (U.getInt(null, GENERATION) == (char) token) {
            exitInC(token, abandons);
        }
    }

    /** A constructor is about to call super() or this(), which no handler may cover. */
    @Hidden
    public static void delegate(long token) {
        long node = token >>> 40 << NODE_SHIFT;
        if (U.getShort(null, NODE_GENERATION + node) == (short) token) {
            U.putShort(null, NODE_DELEGATING + node, (short) 1);
        }
    }

    /** The call is on top again: that constructor has returned, or it has caught an exception. */
    @Hidden
    public static void resume(long token) {
        long node = token >>> 40 << NODE_SHIFT;
        if (U.getShort(null, NODE_GENERATION + node) == (short) token) {
            U.putShort(null, NODE_DELEGATING + node, (short) 0);
            U.putInt(null, CONTEXT_CURRENT + U.getInt(null, NODE_CONTEXT + node), (int) node);
        }
    }

    /** A visit to the method's nth line, from 1. Its node is that far after the method's. */
    @Hidden
    public static void visit(long token, int nth) {
        line(token, nth, 1);
    }

    /** A visit, unless the thread is on that line already. */
    @Hidden
    public static void arrive(long token, int nth) {
        long method = token >>> 40 << NODE_SHIFT;
        long current = U.getInt(null, CONTEXT_CURRENT + U.getInt(null, NODE_CONTEXT + method));
        if (current != method + (nth << NODE_SHIFT)) {
            line(token, nth, 1);
        }
    }

    /** The same line goes on, as after a call's arguments on lines of their own. */
    @Hidden
    public static void revisit(long token, int nth) {
        line(token, nth, 0);
    }

    @Hidden
    @ForceInline
    private static void line(long token, int nth, int visits) {
        long method = token >>> 40 << NODE_SHIFT;
        long node = method + (nth << NODE_SHIFT);
        if (U.getShort(null, NODE_LINE_STAMP + method) == (short) token
                && U.getInt(null, NODE_KEY + node) > 0) {
            U.putLong(null, NODE_CALLS + node, U.getLong(null, NODE_CALLS + node) + visits);
            U.putInt(null, CONTEXT_CURRENT + U.getInt(null, NODE_CONTEXT + method), (int) node);
        } else {
            lineSlowly(token, nth, visits);
        }
    }

    @Hidden
    @DontInline
    private static void lineSlowly(long token, int nth, int visits) {
        if (U.getInt(null, GENERATION) == (char) token) {
            lineInC(token, nth, visits);
        }
    }

    /** For the agent. The JVM runs Java code to find a native method, and that code may get probes. */
    private static void link() {
        countInC(0, 0);
        attach(null, 0, false);
        enterInC(0, 0, 0);
        exitInC(0, false);
        lineInC(0, 0, 0);
    }

    /** For the agent, which times these to learn what the probes cost. */
    private static void exercise(int site, boolean lines, int bursts) {
        for (int i = 0; i < bursts; i++) {
            if (lines) {
                burstOfLines(site);
            } else {
                burstOfCalls(site);
            }
        }
    }

    @DontInline
    private static void burstOfCalls(int site) {
        for (int i = 0; i < 32; i++) {
            exit(enter(site));
        }
    }

    @DontInline
    private static void burstOfLines(int site) {
        long token = enter(site);
        for (int i = 0; i < 16; i++) {
            visit(token, 1);
            visit(token, 2);
        }
        exit(token);
    }

    private static long offsetOfThreadId() {
        try {
            return U.objectFieldOffset(Thread.class.getDeclaredField("tid"));
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }

    @Hidden
    private static native void countInC(long tid, int site);

    @Hidden
    private static native int attach(Thread thread, long tid, boolean isVirtual);

    @Hidden
    private static native long enterInC(int context, int node, int site);

    @Hidden
    private static native void exitInC(long token, boolean abandons);

    @Hidden
    private static native void lineInC(long token, int nth, int visits);
}

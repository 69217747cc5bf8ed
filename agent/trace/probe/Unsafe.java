package sonde.probe;

import java.lang.reflect.Field;

/** Only for compiling: the agent puts the JDK's own Unsafe in its place. */
final class Unsafe {
    static native Unsafe getUnsafe();

    native long objectFieldOffset(Field field);

    native short getShort(Object base, long offset);

    native int getInt(Object base, long offset);

    native long getLong(Object base, long offset);

    native void putShort(Object base, long offset, short value);

    native void putInt(Object base, long offset, int value);

    native void putLong(Object base, long offset, long value);
}

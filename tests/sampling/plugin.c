/* Built twice, as libraries that differ only in their functions' names. */
#define JOIN(a, b) a##b
#define NAMED(name, suffix) JOIN(name, suffix)

__attribute__((noinline)) static long NAMED(NAME, _inner)(long value)
{
    for (int i = 0; i < 1000; i++)
        value = (long)((unsigned long)value * value + 1);
    return value;
}

__attribute__((visibility("default"))) long NAME(long value, int (*goes_on)(void))
{
    while (goes_on()) {
        for (int i = 0; i < 100; i++)
            value = NAMED(NAME, _inner)(value);
    }
    return value;
}

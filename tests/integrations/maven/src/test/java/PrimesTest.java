import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrimesTest {
    @Test
    public void countsWithTheUsersFlags() {
        assertEquals("kept", System.getProperty("mine"));
        assertEquals(168, Primes.count(1000));
    }
}

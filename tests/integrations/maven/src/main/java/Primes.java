/** Calls isPrime() once for each number below its argument. */
public final class Primes {
    private Primes() {}

    static boolean isPrime(int number) {
        int divisor = 2;
        while (divisor < number && number % divisor != 0) {
            divisor++;
        }
        return divisor == number;
    }

    static int count(int limit) {
        int count = 0;
        for (int number = 0; number < limit; number++) {
            count += isPrime(number) ? 1 : 0;
        }
        return count;
    }

    public static void main(String[] args) {
        System.out.println(count(Integer.parseInt(args[0])) + " primes");
    }
}

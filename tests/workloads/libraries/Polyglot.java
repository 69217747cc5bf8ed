import kotlin.collections.CollectionsKt;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.text.Regex;
import kotlin.text.StringsKt;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.DelayKt;
import scala.collection.concurrent.TrieMap;
import scala.collection.immutable.Range;
import scala.math.BigInt;

/** Runs code that the Kotlin and Scala compilers made, and prints its results and stack traces. */
public final class Polyglot {
    private Polyglot() {}

    public static void main(String[] args) throws InterruptedException {
        System.out.println(CollectionsKt.windowed(CollectionsKt.listOf(1, 2, 3, 4), 2, 1, true));
        System.out.println(new Regex("b+").replace(StringsKt.trimIndent("  abbc\n  bd"), "-"));
        Object slept = BuildersKt.runBlocking(
                EmptyCoroutineContext.INSTANCE, (scope, rest) -> DelayKt.delay(1, rest));
        System.out.println(slept);

        TrieMap<Object, Object> map = new TrieMap<>();
        new Range.Inclusive(1, 2000, 1).foreach(key -> map.put(key, key));
        System.out.println(map.size() + " " + BigInt.apply(3).pow(50));
        try {
            scala.Option.empty().get();
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
        }
    }
}

// A passing JUnit 4 test on a thread pool, for `weft explore`.
// jars: junit4.jar hamcrest.jar

import static org.junit.Assert.assertNotEquals;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import org.junit.runner.JUnitCore;

public class JUnitTest {
    @Test
    public void sellsTheLastItemOnce() throws Exception {
        AtomicInteger left = new AtomicInteger(1);
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Future<Boolean> first = pool.submit(() -> left.compareAndSet(1, 0));
        Future<Boolean> second = pool.submit(() -> left.compareAndSet(1, 0));
        pool.shutdown();
        assertNotEquals(first.get(), second.get());
    }

    public static void main(String[] args) {
        JUnitCore.main("JUnitTest");
    }
}

// Pauses skip frames that have not run. What such frames hold must still follow every move, however far a thread
// unwinds between pauses, by returns or by an exception.
// flags: -Xmx64m -XX:+StressConcurrentCycles -XX:+VerifyMarking -XX:+VerifyAfterGC
// modes: default interpreter eager tsan
import java.util.SplittableRandom;
import java.util.concurrent.SynchronousQueue;

public class ParkedStacks {
    static final int THREADS = 6, DEPTH = 400, JOBS = 300;
    static Object garbage;

    static final class Unwind extends Exception {
        final int target;

        Unwind(int target) {
            super(null, null, false, false);
            this.target = target;
        }
    }

    static final class Climber extends Thread {
        final SynchronousQueue<Integer> targets = new SynchronousQueue<>();
        int damaged, made;

        /** Returns the depth to unwind to, and goes down again from there. Zero ends the thread. */
        int descend(int depth) throws Unwind, InterruptedException {
            int stamp = ++made, target;
            int[] own = {stamp, depth};
            do {
                try {
                    target = depth < DEPTH ? descend(depth + 1) : targets.take();
                } catch (Unwind unwind) {
                    if (unwind.target != depth) throw unwind;
                    target = depth;
                }
                if (own[0] != stamp || own[1] != depth) damaged++;
                if (depth == DEPTH && target % 2 == 1) throw new Unwind(target);
                if (target == depth) own = new int[] {stamp = ++made, depth};
            } while (target == depth);
            return target;
        }

        @Override public void run() {
            try {
                descend(1);
            } catch (Unwind | InterruptedException e) {
                damaged++;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        SplittableRandom random = new SplittableRandom(seed);
        Climber[] climbers = new Climber[THREADS];
        for (int i = 0; i < THREADS; i++) (climbers[i] = new Climber()).start();
        for (int job = 0; job < JOBS; job++) {
            climbers[random.nextInt(THREADS)].targets.put(DEPTH - 1 - random.nextInt(random.nextBoolean() ? 8 : DEPTH - 1));
            for (int i = 0; i < 50; i++) garbage = new byte[10_000];
        }
        for (Climber climber : climbers) {
            climber.targets.put(0);
            climber.join();
            assert climber.damaged == 0 && climber.made >= DEPTH;
        }
    }
}

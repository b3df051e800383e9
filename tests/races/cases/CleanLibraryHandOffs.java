// A mutable parcel goes from one thread to another through each of the library's ways of handing something over. Only
// the hand-over orders the two, as the receiver has been started before.
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.StampedLock;

public class CleanLibraryHandOffs {
    static final int PARCELS = 100;

    static final class Parcel {
        int contents;
    }

    interface Sender { void send(int number, Parcel parcel) throws Exception; }
    interface Receiver { Parcel receiveOrNull(int number) throws Exception; }

    static Parcel packed() {
        Parcel parcel = new Parcel();
        parcel.contents = 1;
        return parcel;
    }

    static void together(Callable<?> other, Callable<?> own) throws Exception {
        FutureTask<?> task = new FutureTask<>(other);
        new Thread(task).start();
        own.call();
        task.get();
    }

    static void handOver(Sender sender, Receiver receiver) throws Exception {
        together(() -> {
            for (int number = 0; number < PARCELS; number++) {
                Parcel parcel;
                while ((parcel = receiver.receiveOrNull(number)) == null) Thread.yield();
                parcel.contents++;
            }
            return null;
        }, () -> {
            for (int number = 0; number < PARCELS; number++) sender.send(number, packed());
            return null;
        });
    }

    // The receiver looks for each parcel once it is there, and before the next is sent.
    static void handOverInStep(Sender sender, Receiver receiver) throws Exception {
        AtomicInteger waiting = new AtomicInteger();
        handOver((number, parcel) -> {
            sender.send(number, parcel);
            waiting.setOpaque(1);
            while (waiting.getOpaque() == 1) Thread.yield();
        }, number -> {
            if (waiting.getOpaque() == 0) return null;
            Parcel parcel = receiver.receiveOrNull(number);
            waiting.setOpaque(0);
            return parcel;
        });
    }

    static void useCollections() throws Exception {
        Map<Integer, Parcel> sorted = new ConcurrentSkipListMap<>();
        handOverInStep(sorted::put, sorted::get);
        for (Queue<Parcel> queue : List.<Queue<Parcel>>of(new ConcurrentLinkedDeque<>(), new LinkedTransferQueue<>(),
                                                          new ArrayBlockingQueue<>(PARCELS))) {
            handOverInStep((number, parcel) -> queue.add(parcel), number -> queue.poll());
        }
        List<ClassValue<Parcel>> computed = new ArrayList<>();
        for (int number = 0; number < PARCELS; number++) {
            computed.add(new ClassValue<>() {
                @Override protected Parcel computeValue(Class<?> type) { return packed(); }
            });
        }
        handOverInStep((number, parcel) -> computed.get(number).get(Parcel.class),
                       number -> computed.get(number).get(Parcel.class));
        SynchronousQueue<Parcel> meeting = new SynchronousQueue<>();
        handOver((number, parcel) -> meeting.put(parcel), number -> meeting.take());
        Exchanger<Parcel> exchanger = new Exchanger<>();
        handOver((number, parcel) -> exchanger.exchange(parcel), number -> exchanger.exchange(null));
    }

    // The tasks are stolen from a queue that has grown, by a worker that was busy while they were forked.
    static void useWorkStealing() throws Exception {
        try (ForkJoinPool pool = new ForkJoinPool(2)) {
            AtomicInteger stage = new AtomicInteger();
            pool.execute(() -> {
                stage.setOpaque(1);
                while (stage.getOpaque() != 2) Thread.yield();
            });
            while (stage.getOpaque() != 1) Thread.yield();
            pool.submit(() -> {
                AtomicInteger done = new AtomicInteger();
                for (int number = 0; number < 3 * PARCELS; number++) {
                    Parcel parcel = packed();
                    ForkJoinTask.adapt(() -> done.setOpaque(done.getOpaque() + parcel.contents)).fork();
                }
                stage.setOpaque(2);
                while (done.getOpaque() != 3 * PARCELS) Thread.yield();
            }).get();

            CountDownLatch received = new CountDownLatch(PARCELS);
            try (SubmissionPublisher<Parcel> publisher = new SubmissionPublisher<>(pool, 2 * PARCELS)) {
                publisher.consume(parcel -> {
                    parcel.contents++;
                    received.countDown();
                });
                for (int number = 0; number < PARCELS; number++) publisher.submit(packed());
            }
            received.await();
        }
    }

    static void useChannels() throws Exception {
        Parcel[] shelf = new Parcel[PARCELS];
        Pipe pipe = Pipe.open();
        handOver((number, parcel) -> {
            shelf[number] = parcel;
            pipe.sink().write(ByteBuffer.allocate(1));
        }, number -> pipe.source().read(ByteBuffer.allocate(1)) == 1 ? shelf[number] : null);

        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = new ServerSocket(0, 1, loopback);
             Socket client = new Socket(loopback, listener.getLocalPort());
             Socket server = listener.accept()) {
            handOver((number, parcel) -> {
                shelf[number] = parcel;
                client.getOutputStream().write(number);
            }, number -> shelf[server.getInputStream().read()]);
        }
    }

    static void readOptimistically() throws Exception {
        StampedLock lock = new StampedLock();
        Parcel parcel = new Parcel();
        together(() -> {
            for (int seen = 0; seen != PARCELS; Thread.yield()) {
                long stamp = lock.tryOptimisticRead();
                int contents = parcel.contents;
                if (lock.validate(stamp)) seen = contents;
            }
            return null;
        }, () -> {
            for (int number = 0; number < PARCELS; number++, Thread.yield()) {
                long stamp = lock.writeLock();
                parcel.contents++;
                lock.unlockWrite(stamp);
            }
            return null;
        });
    }

    static void onlyRead() throws Exception {
        List<Integer> list = Collections.synchronizedList(new ArrayList<>(List.of(1, 2)));
        Date date = new Date(0);
        ByteBuffer buffer = ByteBuffer.allocate(8);
        Callable<?> reader = () -> list.reversed().getFirst() + date.toString() + buffer.duplicate().getInt();
        together(reader, reader);
    }

    static final class Tracker extends PhantomReference<Object> {
        int uses;

        Tracker(Object referent, ReferenceQueue<Object> queue) {
            super(referent, queue);
            uses = 1;
        }
    }

    static void useCollector() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Tracker[] kept = new Tracker[1];
        together(() -> ((Tracker) queue.remove()).uses++, () -> {
            kept[0] = new Tracker(new Object(), queue);
            System.gc();
            return null;
        });
        Reference.reachabilityFence(kept);
    }

    static void useShutdown() {
        Parcel parcel = new Parcel();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> parcel.contents++));
        parcel.contents++;
        new Thread(() -> parcel.contents++).start();
    }

    public static void main(String[] args) throws Exception {
        useCollections();
        useWorkStealing();
        useChannels();
        readOptimistically();
        onlyRead();
        useCollector();
        useShutdown();
    }
}

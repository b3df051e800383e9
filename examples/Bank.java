// Tellers move money between accounts under monitors while an auditor, which locks every account, checks that none is
// lost. Each transfer also appends to a lock-free journal, whose old entries keep the collector busy.
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;

public class Bank {
    static final int ACCOUNTS = 64, TELLERS = 8, TRANSFERS_EACH = 100_000, OPENING_BALANCE = 1_000, JOURNAL_EACH = 500;

    static final class Account {
        long balance = OPENING_BALANCE;
    }

    record Transfer(int from, int to, long amount) {}

    final Account[] accounts = new Account[ACCOUNTS];
    final ConcurrentLinkedQueue<Transfer> journal = new ConcurrentLinkedQueue<>();
    final LongAdder transfers = new LongAdder();

    Bank() {
        for (int i = 0; i < ACCOUNTS; i++) accounts[i] = new Account();
    }

    // Everyone locks the lower-numbered account first, so there is no deadlock.
    void apply(Transfer transfer) {
        synchronized (accounts[Math.min(transfer.from(), transfer.to())]) {
            synchronized (accounts[Math.max(transfer.from(), transfer.to())]) {
                accounts[transfer.from()].balance -= transfer.amount();
                accounts[transfer.to()].balance += transfer.amount();
            }
        }
    }

    void serve(SplittableRandom random) {
        for (int i = 0; i < TRANSFERS_EACH; i++) {
            Transfer transfer = new Transfer(random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS), random.nextInt(100));
            apply(transfer);
            journal.add(transfer);
            if (i >= JOURNAL_EACH) journal.remove();
            transfers.increment();
        }
    }

    long lockedTotalFrom(int first) {
        if (first == ACCOUNTS) return 0;
        synchronized (accounts[first]) {
            return accounts[first].balance + lockedTotalFrom(first + 1);
        }
    }

    void audit() {
        long total = lockedTotalFrom(0);
        if (total != ACCOUNTS * OPENING_BALANCE) throw new IllegalStateException("The accounts hold " + total);
    }

    public static void main(String[] args) throws Exception {
        System.out.println("Running on " + System.getProperty("java.vm.name") + ", " + System.getProperty("java.vm.info"));
        Bank bank = new Bank();
        int audits = 0;
        long start = System.nanoTime();
        try (ExecutorService tellers = Executors.newFixedThreadPool(TELLERS)) {
            List<Future<?>> shifts = new ArrayList<>();
            for (int i = 0; i < TELLERS; i++) {
                SplittableRandom random = new SplittableRandom(i);
                shifts.add(tellers.submit(() -> bank.serve(random)));
            }
            for (Future<?> shift : shifts) {
                for (; !shift.isDone(); audits++) {
                    bank.audit();
                    Thread.sleep(2);
                }
                shift.get();
            }
        }
        bank.audit();
        if (bank.transfers.sum() != TELLERS * TRANSFERS_EACH) throw new IllegalStateException("Transfers were lost");
        System.out.printf("%d threads made %,d transfers in %d ms; all %d audits balanced%n", TELLERS,
                bank.transfers.sum(), (System.nanoTime() - start) / 1_000_000, audits + 1);
    }
}

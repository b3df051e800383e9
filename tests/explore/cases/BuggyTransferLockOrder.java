// Lock-order deadlock: three transfers around a ring each lock the source account first.
// It hangs only if all three threads hold their first lock at once.
public class BuggyTransferLockOrder {
    static final class Account {
        final int number;
        int balance = 100;

        Account(int number) {
            this.number = number;
        }
    }

    static void transfer(Account from, Account to, int amount) {
        synchronized (from) {
            synchronized (to) {
                from.balance -= amount;
                to.balance += amount;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Account[] accounts = {new Account(0), new Account(1), new Account(2)};
        Thread first = new Thread(() -> transfer(accounts[0], accounts[1], 10));
        Thread second = new Thread(() -> transfer(accounts[1], accounts[2], 25));
        first.start();
        second.start();
        transfer(accounts[2], accounts[0], 45);
        first.join();
        second.join();
        for (Account account : accounts) System.out.println("account " + account.number + ": " + account.balance);
    }
}

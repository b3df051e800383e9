package shop.model;

public class Till {
    private int cash;

    public synchronized int add(int amount) {
        return cash += amount;
    }
}

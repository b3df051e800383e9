// A class's initialiser fetches an object that another thread made. A third reaches it in code that is compiled already.
import java.util.concurrent.atomic.AtomicInteger;

public class CleanWhatInitialiserSaw {
    static final AtomicInteger STAGE = new AtomicInteger();
    static volatile CleanWhatInitialiserSaw registered;
    int level;

    static final class Holder {
        static final CleanWhatInitialiserSaw SETTINGS = registered;
    }

    static int level() { return Holder.SETTINGS.level; }

    public static void main(String[] args) throws InterruptedException {
        Thread late = new Thread(() -> {
            while (STAGE.getOpaque() == 0) Thread.yield();
            level();
        });
        late.start();
        CleanWhatInitialiserSaw settings = new CleanWhatInitialiserSaw();
        settings.level = 3;
        registered = settings;
        for (int i = 0; i < 1000; i++) level();
        STAGE.setOpaque(1);
        late.join();
    }
}

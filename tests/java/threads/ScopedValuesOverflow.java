// A stack overflow that strikes while a scoped value is bound or unbound leaves each level with its own value.
public class ScopedValuesOverflow {
    static final ScopedValue<Integer> LEVEL = ScopedValue.newInstance();
    static int wrong, overflows;

    static void descend(int level) {
        try {
            ScopedValue.where(LEVEL, level + 1).run(() -> {
                if (LEVEL.get() != level + 1) wrong++;
                descend(level + 1);
            });
        } catch (StackOverflowError e) {
            overflows++;
        }
        if (LEVEL.get() != level) wrong++;
    }

    // Each depth makes the overflow strike at another call.
    static void offset(int frames) {
        if (frames > 0) offset(frames - 1);
        else ScopedValue.where(LEVEL, 0).run(() -> descend(0));
    }

    public static void main(String[] args) throws InterruptedException {
        // Classes that are first needed at the end of the stack would fail to initialise.
        ScopedValue.where(LEVEL, 0).run(() -> ScopedValue.where(LEVEL, 1).run(LEVEL::get));
        Thread.ofPlatform().stackSize(192 << 10).start(() -> {
            for (int frames = 0; frames < 100; frames++) offset(frames);
        }).join();
        assert wrong == 0 && overflows >= 100 : wrong + " wrong, " + overflows + " overflows";
    }
}

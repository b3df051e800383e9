import static org.openjdk.jcstress.annotations.Expect.*;

import java.io.File;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Gives the first VM that loads it another outcome than the second, as if the search had missed it. */
@JCStressTest
@Outcome(expect = ACCEPTABLE)
@State
public class Fickle {
    static final boolean IS_FIRST = new File("marker").mkdir();

    @Actor
    public void actor(Z_Result r) {
        r.r1 = IS_FIRST;
    }
}

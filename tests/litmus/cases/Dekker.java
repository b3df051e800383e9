import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

@JCStressTest
@Description("Déjà vu: may both actors enter?")
@Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE, desc = "At most one enters")
@Outcome(id = "0, 0", expect = FORBIDDEN, desc = "Both enter")
@State
public class Dekker {
    int x;
    int y;

    @Actor
    public void left(II_Result r) {
        x = 1;
        r.r1 = y;
    }

    @Actor
    public void right(II_Result r) {
        y = 1;
        r.r2 = x;
    }
}

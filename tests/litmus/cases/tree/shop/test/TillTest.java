package shop.test;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;
import shop.model.Till;

@JCStressTest
@Outcome(id = "3", expect = ACCEPTABLE)
@State
public class TillTest {
    final Till till = new Till();

    @Actor public void first() { till.add(1); }
    @Actor public void second() { till.add(2); }
    @Arbiter public void total(I_Result r) { r.r1 = till.add(0); }
}

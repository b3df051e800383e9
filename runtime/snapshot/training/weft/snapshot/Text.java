package weft.snapshot;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formatting, parsing and regular expressions. */
public final class Text implements Runnable {
    public Text() {}

    @Override
    public void run() {
        String line = " Warp, weft; 12.5 ";
        List<Object> results = new ArrayList<>();
        results.add(String.format("%s %5d %x %.2f%n", line, 1, 2L, 0.5));
        results.add(String.join("-", line.strip().toLowerCase(Locale.ROOT).split("[,;]\\s*")));
        results.add(Pattern.compile("^\\s*(\\w+?)(?:, |.)*(\\d+)\\.?[0-9]{1,3}\\b.*$").matcher(line).replaceAll("$1"));
        results.add(new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1).repeat(2));
        results.add(line.lines().count() + line.chars().sum());
        results.add(Double.parseDouble("12.5") + Long.parseLong("1"));
        results.add(new BigDecimal(BigInteger.TEN.pow(20)).add(new BigDecimal("0.5")));
        results.add(Duration.between(Instant.EPOCH, Instant.ofEpochMilli(1)).toMillis());
        results.toString();
    }
}

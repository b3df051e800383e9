package weft.snapshot;

import static java.util.stream.Collectors.averagingInt;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.summingInt;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static java.util.stream.Collectors.toUnmodifiableList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collector;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Collections, comparators and streams. */
public final class Containers implements Runnable {
    private final List<String> words = List.of("warp", "weft", "shuttle", "loom");
    private final List<Object> results = new ArrayList<>();

    public Containers() {}

    @Override
    public void run() {
        streams();
        collections();
        results.toString();
    }

    private void streams() {
        for (Collector<? super String, ?, ?> collector : List.<Collector<? super String, ?, ?>>of(toList(), toSet(),
                joining(), joining(","), toMap(word -> word, String::length), groupingBy(String::length), counting(),
                groupingBy(String::length, TreeMap::new, mapping(String::trim, toList())), summingInt(String::length),
                summingLong(String::length), averagingInt(String::length), partitioningBy(String::isEmpty),
                toCollection(TreeSet::new), toUnmodifiableList())) {
            results.add(words.stream().collect(collector));
        }
        for (Comparator<String> order : List.of(Comparator.comparing(String::trim), Comparator.<String>naturalOrder(),
                Comparator.comparingInt(String::length).reversed().thenComparing(String::trim),
                Comparator.comparingLong(String::length), Comparator.comparingDouble(String::length))) {
            results.add(words.stream().filter(word -> !word.isEmpty()).sorted(order).map(String::trim).toList());
            results.add(words.stream().max(order).or(() -> words.stream().min(order)).orElseThrow());
        }
        Stream.of("a", "b").flatMap(word -> words.stream()).distinct().skip(1).limit(2).forEach(results::add);
        results.add(words.stream().anyMatch(String::isEmpty) || words.stream().allMatch(String::isEmpty));
        results.add(words.stream().findFirst().map(String::trim).orElse(""));
        results.add(words.stream().reduce("", String::concat));
        results.add(words.stream().count());
        results.add(words.stream().toArray(String[]::new).length);
        results.add(words.stream().mapToInt(String::length).sum());
        results.add(words.stream().mapToLong(String::length).sum());
        results.add(words.stream().mapToDouble(String::length).sum());
        results.add(IntStream.range(0, 4).filter(i -> i > 0).map(i -> i * i).boxed().toList());
        results.add(Arrays.stream(IntStream.rangeClosed(1, 4).toArray()).max());
        results.add(LongStream.range(0, 4).map(i -> i * i).mapToObj(Long::toString).toList());
        IntStream.range(0, 4).forEach(results::add);
    }

    private void collections() {
        for (Collection<String> each : List.of(new ArrayList<String>(), new LinkedList<String>(), new HashSet<String>(),
                new LinkedHashSet<String>(), new TreeSet<String>(), new ArrayDeque<String>(),
                new PriorityQueue<String>())) {
            each.addAll(words);
            each.removeIf(String::isEmpty);
            for (String word : Collections.unmodifiableCollection(each)) results.add(word);
            results.add(each.stream().toList());
        }
        for (Map<String, Integer> each : List.<Map<String, Integer>>of(new HashMap<>(), new LinkedHashMap<>(),
                new TreeMap<>(), new ConcurrentHashMap<>())) {
            words.forEach(word -> each.merge(word, 1, Integer::sum));
            each.computeIfAbsent("", String::length);
            each.forEach((word, count) -> results.add(word));
            results.addAll(each.keySet());
            results.addAll(each.values());
            results.add(each.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList());
        }
        List<String> sorted = new ArrayList<>(Arrays.asList("b", "a"));
        Collections.sort(sorted);
        sorted.sort(Comparator.reverseOrder());
        int[] numbers = {new Random(1).nextInt(), 0};
        Arrays.sort(numbers);
        results.addAll(List.of(Collections.unmodifiableList(sorted.subList(0, 1)), Collections.singletonList(""),
                Collections.synchronizedMap(new IdentityHashMap<>()), Set.copyOf(words), Map.of("", ""), new BitSet(),
                Collections.unmodifiableMap(new EnumMap<>(Thread.State.class)), EnumSet.allOf(Thread.State.class)));
    }
}

// All of the program is checked. Of the library, only classes that are documented as not thread-safe and that programs
// share by mistake are: much of the rest races on purpose. The synchronisation of all of it counts.
#include <algorithm>

#include "runtime/loading/loader_tables.h"
#include "runtime/races/races.h"

namespace weft {
namespace {

// With their nested classes.
constexpr std::string_view kCheckedLibrary[] = {"java/lang/AbstractStringBuilder",
                                                "java/lang/Iterable",
                                                "java/lang/StringBuilder",
                                                "java/text/DateFormat",
                                                "java/text/DigitList",
                                                "java/text/DecimalFormat",
                                                "java/text/Format",
                                                "java/text/NumberFormat",
                                                "java/text/SimpleDateFormat",
                                                "java/util/AbstractCollection",
                                                "java/util/AbstractList",
                                                "java/util/AbstractMap",
                                                "java/util/AbstractQueue",
                                                "java/util/AbstractSequentialList",
                                                "java/util/AbstractSet",
                                                "java/util/ArrayDeque",
                                                "java/util/ArrayList",
                                                "java/util/Arrays",
                                                "java/util/BitSet",
                                                "java/util/Calendar",
                                                "java/util/Collection",
                                                "java/util/Collections",
                                                "java/util/ComparableTimSort",
                                                "java/util/EnumMap",
                                                "java/util/GregorianCalendar",
                                                "java/util/HashMap",
                                                "java/util/HashSet",
                                                "java/util/IdentityHashMap",
                                                "java/util/JumboEnumSet",
                                                "java/util/LinkedHashMap",
                                                "java/util/LinkedHashSet",
                                                "java/util/LinkedList",
                                                "java/util/List",
                                                "java/util/Map",
                                                "java/util/PriorityQueue",
                                                "java/util/RegularEnumSet",
                                                "java/util/StringJoiner",
                                                "java/util/TimSort",
                                                "java/util/TreeMap",
                                                "java/util/TreeSet"};

// Maps make their views lazily, without a lock.
constexpr std::string_view kCachedViews[] = {"keySet",        "values",
                                             "entrySet",      "navigableKeySet",
                                             "descendingMap", "descendingMapView",
                                             "entrySetView",  "navigableKeySetView"};

}  // namespace

void choose_what_to_check(Class& klass) {
  auto has = [](const auto& names, std::string_view name) { return std::ranges::find(names, name) != std::end(names); };
  const LoaderTables* loader = klass.loader_data->tables;
  std::string_view name = klass.name->view();
  klass.is_program = loader && !loader->is_privileged();
  klass.is_checked = klass.is_program || has(kCheckedLibrary, name.substr(0, name.find('$')));
  for (Field& field : klass.fields) {
    field.is_checked = klass.is_checked && !field.is_final() && !field.is_volatile() &&
                       (klass.is_program || (!field.is_static() && !has(kCachedViews, field.name->view())));
  }
}

}  // namespace weft

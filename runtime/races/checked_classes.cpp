// All of the program is checked. Of the library, only classes that are not thread-safe and that programs share by
// mistake are: much of the rest races on purpose. The synchronisation of all of it counts.
#include <fnmatch.h>

#include <algorithm>
#include <string>

#include "runtime/loading/loader_tables.h"
#include "runtime/races/races.h"

namespace weft {
namespace {

struct CheckedPackage {
  std::string_view name;
  std::initializer_list<const char*> classes;  // For fnmatch. Their nested classes are checked too.
};

// Some of these have no state, but lie between the program and a class that has.
constexpr CheckedPackage kCheckedLibrary[] = {
    {"java/lang", {"AbstractStringBuilder", "Iterable", "StringBuilder"}},
    {"java/util",
     {"Abstract*",
      "ArrayDeque",
      "ArrayList",
      "Arrays",
      "BitSet",
      "*Calendar",
      "*Collection",
      "Collections",
      "Date",
      "Deque",
      "DualPivotQuicksort",
      "Formatter",
      "LinkedList",
      "List",
      "*Map",
      "PriorityQueue",
      "ReverseOrder*",
      "Scanner",
      "*Set",
      "SplittableRandom",
      "StringJoiner",
      "StringTokenizer",
      "*SummaryStatistics",
      "*TimSort"}},
    {"java/util/regex", {"Matcher"}},
    {"java/util/zip", {"Adler32", "Checksum", "CRC32*"}},
    {"java/text", {"DigitList", "*Format", "ParsePosition"}},
    {"java/io", {"Data*putStream", "Object*putStream", "StreamTokenizer"}},
    {"java/nio", {"*Buffer*"}},
    {"java/nio/charset", {"Charset??coder"}},
    {"java/security", {"MessageDigest", "Signature"}},
    {"javax/crypto", {"Cipher", "Mac"}},
    {"com/sun/crypto/provider", {"HmacCore"}},
    {"jdk/internal/random", {"*MixRandom", "*PlusPlus"}},
    {"javax/xml/parsers", {"DocumentBuilder", "SAXParser"}},
    {"com/sun/org/apache/xerces/internal/jaxp", {"DocumentBuilderImpl", "SAXParserImpl"}},
    {"com/sun/org/apache/xerces/internal/parsers", {"*Parser", "XML11Configuration"}},
    {"com/sun/org/apache/xalan/internal/xsltc/trax", {"TransformerImpl"}},
};

// What those classes make lazily, without a lock, even for a caller who only reads.
constexpr std::string_view kLazyFields[] = {"cdate",        "descendingMap", "descendingMapView", "entrySet",
                                            "entrySetView", "keySet",        "navigableKeySet",   "navigableKeySetView",
                                            "reversedView", "values"};
// A buffer reads these at each access, and they are as good as final.
constexpr std::string_view kSettledBufferFields[] = {"address", "bigEndian", "capacity", "isReadOnly",
                                                     "nativeByteOrder"};

bool is_checked_library_class(std::string_view name) {
  size_t slash = name.rfind('/');
  const auto* package = std::ranges::find(kCheckedLibrary, name.substr(0, slash), &CheckedPackage::name);
  if (package == std::end(kCheckedLibrary)) return false;
  std::string outermost(name.substr(slash + 1, name.find('$') - slash - 1));
  return std::ranges::any_of(package->classes,
                             [&](const char* pattern) { return fnmatch(pattern, outermost.c_str(), 0) == 0; });
}

bool is_checked_library_field(const Field& field, std::string_view class_name) {
  auto is_among = [&](const auto& names) { return std::ranges::count(names, field.name->view()) != 0; };
  // One report says that an XML parser is shared. Its other fields would give dozens.
  if (class_name.starts_with("com/sun/org/apache/xerces/")) return field.name->view() == "fParseInProgress";
  return !field.is_static() && !is_among(kLazyFields) &&
         !(class_name.starts_with("java/nio/") && is_among(kSettledBufferFields));
}

}  // namespace

void choose_what_to_check(Class& klass) {
  const LoaderTables* loader = klass.loader_data->tables;
  std::string_view name = klass.name->view();
  klass.is_program = loader && !loader->is_privileged();
  klass.is_checked = klass.is_program || is_checked_library_class(name);
  for (Field& field : klass.fields) {
    field.is_checked = klass.is_checked && !field.is_final() && !field.is_volatile() &&
                       (klass.is_program || is_checked_library_field(field, name));
  }
}

}  // namespace weft

#include "base/text.h"
#include "stress/command/failure.h"
#include "stress/command/home.h"
#include "stress/command/pauses/reports.h"

namespace weft::command {

std::string html_report(const std::string& json) {
  constexpr std::string_view kPlace = "{{report}}";
  const std::string path = home() / "lib/weft/pauses.html";
  std::string page = read_text_file(path).value_or("");
  const size_t place = page.find(kPlace);
  if (place == std::string::npos) throw Failure("{} is missing or damaged", path);
  // A '<' can only be in a string, and only a '<' can end the element that holds the JSON.
  std::string data;
  for (char letter : json) {
    if (letter == '<')
      data += "\\u003c";
    else
      data += letter;
  }
  return page.replace(place, kPlace.size(), data);
}

}  // namespace weft::command

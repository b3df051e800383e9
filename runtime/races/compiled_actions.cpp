// The handlers of jit/observed_site.h. Each frequent kind of site has one that does nothing else.
#include <algorithm>

#include "runtime/races/race_checker.h"
#include "runtime/races/races.h"

namespace weft {
namespace {

using jit::Observed;
using jit::ObservedPlace;
using jit::ObservedSite;

[[gnu::always_inline]] inline ShadowedVariable watched_variable(const Watch& watch, const ObservedSite& site,
                                                                ObservedPlace place) {
  using enum ObservedPlace;
  switch (place) {
    case kField: return variable_of_field(watch.object, *site.field);
    case kElement: return variable_of_element(watch.object, from_slot<uint32_t>(watch.position));
    case kOffset: return variable_at(watch.object, watch.position, site.type);
    default: return watch.object ? monitor_variable(watch.object) : ShadowedVariable{};
  }
}

[[gnu::always_inline]] inline void act_for_code(Thread& self, const ObservedSite& site, Observed action,
                                                ObservedPlace place) {
  if (!self.observer) return;
  RaceChecker& checker = static_cast<CheckingObserver*>(self.observer)->checker;
  const Watch& watch = self.watch;
  if (place == ObservedPlace::kRange) {
    return checker.check_range(watch.object, from_slot<int32_t>(watch.position), from_slot<int32_t>(watch.operand),
                               action == Observed::kWrite, {&site});
  }
  if (action == Observed::kClassUse) return checker.synchronize(action, initialization_variable(*site.field->holder));
  ShadowedVariable variable = watched_variable(watch, site, place);
  if (action > Observed::kWrite) {
    Slot operand = site.type == BasicType::kInt ? from_slot<uint32_t>(watch.operand) : watch.operand;
    return checker.synchronize(action, variable, operand);
  }
  if (place != ObservedPlace::kOffset || is_checked_by(variable, *site.scopes[0].method))
    checker.check(variable, action == Observed::kWrite, {&site});
}

WEFT_KEEPS_REGISTERS void handle_any_action(Thread& self, const ObservedSite& site) {
  act_for_code(self, site, site.action, site.place);
}

[[gnu::always_inline]] inline bool try_access(Thread& self, const ObservedSite& site, bool is_write,
                                              ObservedPlace place) {
  RaceChecker& checker = static_cast<CheckingObserver*>(self.observer)->checker;
  // Only a checked field has such a site.
  if (place == ObservedPlace::kField)
    return checker.try_check(*address_in<AccessHistory>(self.watch.object, site.shadow_offset), kWholeVariable,
                             is_write, {&site});
  if (place == ObservedPlace::kElement) {
    AccessHistory& history = *from_slot<AccessHistory*>(self.watch.operand);
    return site.is_narrow ? checker.try_check(history, 1 << self.watch.position % 8, is_write, {&site})
                          : checker.try_check(history, kWholeVariable, is_write, {&site});
  }
  ShadowedVariable variable = watched_variable(self.watch, site, place);
  return !is_checked_by(variable, *site.scopes[0].method) ||
         checker.try_check(variable.history(), variable.mask, is_write, {&site});
}

template <Observed kAction, ObservedPlace kPlace>
WEFT_KEEPS_REGISTERS void handle_action(Thread& self, const ObservedSite& site) {
  if constexpr (kAction > Observed::kWrite)
    act_for_code(self, site, kAction, kPlace);
  else if (self.observer && !try_access(self, site, kAction == Observed::kWrite, kPlace))
    handle_any_action(self, site);
}

template <ObservedPlace kPlace, Observed... kActions>
void choose_handler(ObservedSite& site) {
  if (site.place == kPlace)
    ((site.handler = site.action == kActions ? handle_action<kActions, kPlace> : site.handler), ...);
}

}  // namespace

void prepare_site_for_races(ObservedSite& site) {
  using enum Observed;
  using enum ObservedPlace;
  site.handler = handle_any_action;
  choose_handler<kField, kRead, kWrite, kAcquire, kRelease, kUpdate, kOpaqueLoad, kOpaqueStore, kNewOwner>(site);
  choose_handler<kElement, kRead, kWrite>(site);
  choose_handler<kOffset, kRead, kWrite, kAcquire, kRelease, kUpdate>(site);
  choose_handler<kObject, kAcquire, kRelease, kAcquireFence, kReleaseFence>(site);
  site.is_narrow = size_of(site.type) < sizeof(int32_t);
  if (site.field) site.shadow_offset = site.field->shadow_offset;
  if (!site.scopes.empty()) site.spot = spot_of(site.scopes[0]);
  site.is_in_program =
      std::ranges::any_of(site.scopes, [](jit::SourcePosition scope) { return scope.method->holder->is_program; });
}

}  // namespace weft

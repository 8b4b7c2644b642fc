add_library(seed_runner OBJECT main.cpp)
target_link_libraries(seed_runner PUBLIC test_world heap)
target_precompile_headers(seed_runner REUSE_FROM common_headers)

add_executable(run_seeds)
target_link_libraries(run_seeds PRIVATE seed_runner)
add_dependencies(sim_tests run_seeds)
# In ten tests, which can run side by side.
set(each 30)
if(GREENROOM_SANITIZE)
  set(each 2)
endif()
foreach(share RANGE 9)
  math(EXPR first "1 + ${share} * ${each}")
  add_test(NAME seeds_from_${first} COMMAND run_seeds ${first} ${each})
  set_tests_properties(seeds_from_${first} PROPERTIES LABELS sim)
endforeach()

function(compile_for_planting target)
  target_compile_options(${target} PRIVATE -w -O0)
  target_link_libraries(${target} PRIVATE test_world)
  target_precompile_headers(${target} REUSE_FROM test_headers)
endfunction()

# plant_bug(<name> <breach> <source> (<right text> <wrong text>)...)
#
# Proves that a checker can fail. It builds the runner with a copy of one source file that has the
# wrong text in place of the right, and passes once a checker reports that very breach. The bug is in no
# other program, and not in the source.
#
# Only the copy is compiled for each bug. The linker takes its functions in place of the true ones,
# which come from a build of their unit in which none is inlined.
function(plant_bug name breach source)
  if(NOT GREENROOM_UNITS OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
    return()
  endif()
  set(original "${PROJECT_SOURCE_DIR}/${source}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")
  file(READ "${original}" planted)
  foreach(wrong RANGE 4 ${ARGC} 2)
    math(EXPR right "${wrong} - 1")
    string(FIND "${planted}" "${ARGV${right}}" found)
    if(found EQUAL -1)
      message(FATAL_ERROR "Cannot plant ${name}: ${source} lacks the text\n${ARGV${right}}")
    endif()
    string(REPLACE "${ARGV${right}}" "${ARGV${wrong}}" planted "${planted}")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@planted@" @ONLY)

  get_property(unit GLOBAL PROPERTY "GREENROOM_UNIT_WITH_${original}")
  list(GET unit 0 first)
  file(RELATIVE_PATH plantable "${PROJECT_SOURCE_DIR}" "${first}")
  string(MAKE_C_IDENTIFIER "plantable_${plantable}" plantable)
  if(NOT TARGET ${plantable})
    add_library(${plantable} OBJECT)
    greenroom_sources(${plantable} ${unit})
    compile_for_planting(${plantable})
  endif()
  add_library(planted_${name}_copy OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  compile_for_planting(planted_${name}_copy)
  add_executable(planted_${name} $<TARGET_OBJECTS:planted_${name}_copy> $<TARGET_OBJECTS:${plantable}>)
  target_link_options(planted_${name} PRIVATE LINKER:--allow-multiple-definition)
  target_link_libraries(planted_${name} PRIVATE seed_runner)
  add_test(NAME planted_${name} COMMAND planted_${name} 1 1000 "${breach}")
  set_tests_properties(planted_${name} PROPERTIES LABELS planted)
endfunction()

plant_bug(reply_before_the_append "was acknowledged, then unknown" actors/cluster/sequencer.cpp
  [[in_flight_ = form_batch(now);]]
  [[in_flight_ = form_batch(now);
    for (const auto& [token, to] : members_) if (to.link) world_.send_frame(*to.link, *in_flight_);]])

plant_bug(no_epoch_check "No broken rule" core/ledger/membership.cpp
  [[ && queue(id).epoch == epoch]]
  [[ && (epoch <= queue(id).epoch)]])

set(skip_some [[
  if (number_of(serial) % 50 == 0 && db.mode_of(db.matches.at(id).queue)->ready_check == 0s) continue]])
plant_bug(part_of_a_match_claimed "No double booking" core/ledger/transitions/claims.cpp
  [[ticket.match = id;]]
  "${skip_some}; ticket.match = id;"
  [[set_state(db, serial, ticket, state);]]
  "${skip_some}; set_state(db, serial, ticket, state);"
  [[ticket.match = match;]]
  "${skip_some}; ticket.match = match;")

plant_bug(age_reset_on_release "No lost place" core/ledger/transitions/claims.cpp
  [[ticket.match = {};]]
  [[ticket.match = {}; ticket.created = db.now();]])

plant_bug(stale_read "went back from version" actors/cluster/replica.cpp
  [[return raised_ = started_ + 1;]]
  [[raised_ = started_ + 1; return passed_;]])

plant_bug(idol_taken_twice "No broken rule: hall" core/ledger/commands/hall_requests.cpp
  [[member.idol = given.idol;]]
  [[member.idol = hall.room && asked.idols ? hall.members.front().idol : given.idol;]])

plant_bug(round_starts_unready "was not ready" core/halls/private_hall.cpp
  [[mode_.hall.require_ready && !member.ready]]
  [[false]])

plant_bug(stale_party_waits "waits with a stale ticket" core/ledger/commands/parties.cpp
  [[note_members_changed(db, serial);
  party_member member]]
  [[party_member member]])

plant_bug(server_not_reported "and never reported" core/ledger/transitions/news.cpp
  [[if (number_of(queue) >= db.nodes.queues().size()) return;]]
  [[if (!server) return;]])

plant_bug(result_counted_twice "times for" core/ledger/commands/results.cpp
  [[if (match.ending->timed_out)]]
  [[if (!result.is_void) rate_match(db, match, result); if (match.ending->timed_out)]])

plant_bug(ban_ignored "was banned, yet" core/ledger/commands/tickets.cpp
  [[db.bans.size() > 0]]
  [[false]])

plant_bug(pause_ignored "a queue that was not open" core/ledger/ledger_views.cpp
  [[db_.state_of(queue) == queue_state::paused]]
  [[false]])

plant_bug(format_raised_early "every member knows the format" actors/cluster/sequencer.cpp
  [[std::min(known_to_all, subject.node.newest_format)]]
  [[members_.at(self_).node.newest_format]])

plant_bug(history_skips "History: it has" actors/history/history_writer.cpp
  [[term_.written = from.written.after;]]
  [[term_.written = copy.last_event();]])

plant_bug(explained_from_an_old_copy "was told a stale window" actors/hosted_queues.cpp
  [[ && questions_.begin()->first <= copy.mark().position]]
  [[]])

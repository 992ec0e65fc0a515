# The points of one series of `make bench FORMAT=json`, for gnuplot: a block for each line, with its name and then pairs
# of a count and microseconds. sinew's lines come first.
def microseconds($unit): . * ({"ns": 0.001, "µs": 1, "ms": 1000}[$unit] // error("\($unit) is no unit of time"));

[.rows[] | select(.series == $series)]
| if length == 0 then error("the results have no series \"\($series)\"") else . end
| (unique_by(.work) | length > 1) as $several
| [.[] | .unit as $unit
    | {rank: 0, name: (if $several then "sinew: \(.work)" else "sinew" end), x, y: (.value | microseconds($unit))},
      (select(.peer) | {rank: 1, name: .peer, x, y: (.peer_value | microseconds($unit))})]
| group_by([.rank, .name])[]
| (.[0].name | tojson), (unique_by(.x)[] | "\(.x) \(.y)"), "\n"

# Draws cost against actors and against viewers, from the points in `folder`, as an SVG on standard output. It has no
# background, and its colours are middling, so that it reads on a light page and on a dark one.
ink = "#768390"
set terminal svg size 900,380 dynamic font "sans-serif,14" noenhanced name "Cost"
set encoding utf8
set linetype 1 linecolor rgb "#2f81f7" linewidth 2.5 pointtype 7 pointsize 0.6
set linetype 2 linecolor rgb "#2da44e" linewidth 2 pointtype 5 pointsize 0.5 dashtype (4, 3)
set linetype 3 linecolor rgb "#db6d28" linewidth 2 pointtype 9 pointsize 0.7 dashtype (1, 2)

set border 3 linecolor rgb ink
set tics nomirror out scale 0.6, 0.3 textcolor rgb ink
set grid ytics linecolor rgb "#c0768390" linewidth 1 dashtype solid
set key top right samplen 2.5 textcolor rgb ink autotitle columnheader
set logscale x
set format x "%.0f"

set multiplot layout 1,2
do for [series in "actors viewers"] {
    file = folder . "/" . series . ".dat"
    unset logscale
    set autoscale
    stats file using 1:2 nooutput
    set logscale x
    set xrange [STATS_min_x / 1.2:STATS_max_x * 1.2]
    set yrange [0:STATS_max_y * 1.4]
    set title (series eq "actors" ? "CPU time for one actor and tick, with the full stack" : "Server CPU time for one delivered frame") textcolor rgb ink
    set xlabel (series eq "actors" ? "Actors in the room" : "WebSocket viewers") textcolor rgb ink
    set ylabel "µs" textcolor rgb ink
    plot for [line = 0:*] file index line using 1:2 with linespoints
}
unset multiplot

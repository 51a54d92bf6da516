package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

const (
	longTask    = 50 * time.Millisecond
	gestureTime = 4 * time.Second
	frameTime   = time.Second / 60
	dataGrid    = "#panel-data [role=grid]"
)

// A gesture is one way of scrolling. Its step is taken once a frame, with how far the gesture has got, from 0 to 1.
type gesture struct {
	name string
	step func(t tab, progress float64)
}

func wheel(x, y float64) func(tab, float64) {
	return func(t tab, _ float64) { t.Mouse.MustScroll(x, y) }
}

// sweep goes to the far end and back, as a drag of the scrollbar does.
func sweep(offset, extent string) func(tab, float64) {
	return func(t tab, progress float64) {
		t.MustEval(`(grid, offset, extent, share) => { grid = document.querySelector(grid); grid[offset] = share * grid[extent] }`,
			dataGrid, offset, extent, math.Sin(progress*math.Pi))
	}
}

func holding(keys ...input.Key) func(tab, float64) {
	return func(t tab, _ float64) { t.KeyActions().Press(keys...).MustDo() }
}

func (l lab) scrollDuringQuery() error {
	fmt.Printf("\nScrolling at 1440 × 900 while a query runs, %v each way. Tasks are those of the page's main thread.\n", gestureTime)
	fmt.Printf("%-36s %7s %7s %12s %12s %11s\n", "", "steps", "tasks", "longest, ms", "most CPU, ms", "over 50 ms")
	return errors.Join(
		l.scrollTable("tall", "100 million rows", "SELECT city, units, sum(price * id), max(note) FROM tall GROUP BY ALL",
			gesture{"wheel", wheel(0, 240)},
			gesture{"Page Down", holding(input.PageDown)},
			gesture{"scrollbar", sweep("scrollTop", "scrollHeight")}),
		l.scrollTable("wide", "3,000 columns", "SELECT count(*) FROM wide a, wide b WHERE a.c3 * b.c6 % 7 > a.id % 5",
			gesture{"wheel", wheel(240, 60)},
			gesture{"Alt+Page Down", holding(input.AltLeft, input.PageDown)},
			gesture{"scrollbar", sweep("scrollLeft", "scrollWidth")}),
	)
}

func (l lab) scrollTable(table, label, sql string, gestures ...gesture) error {
	path := filepath.Join(dataFolder, table+".parquet")
	if _, err := runScript("scroll_data.py", path); err != nil {
		return err
	}
	return l.inNewTab(*scrollSettings, func(t tab) error {
		size := &proto.EmulationSetDeviceMetricsOverride{Width: 1440, Height: 900, DeviceScaleFactor: 1}
		if err := errors.Join(t.SetViewport(size), harness.Drop(t.Page, path), t.call(nil, "gridShowing", 1), t.call(nil, "keepQuerying", sql)); err != nil {
			return err
		}
		var failures []error
		for _, g := range gestures {
			name, steps := label+", "+g.name, 0
			if !only.MatchString(name) {
				continue
			}
			tasks, err := t.traceTasks(name, func() {
				t.MustElement(dataGrid).MustFocus().MustHover()
				frames := time.NewTicker(frameTime)
				defer frames.Stop()
				for start := time.Now(); time.Since(start) < gestureTime; <-frames.C {
					g.step(t, float64(time.Since(start))/float64(gestureTime))
					steps++
				}
			})
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Printf("%-36s %7d %7d %12.1f %12.1f %11d\n", name, steps, tasks.count, tasks.longest/1000, tasks.mostCPU/1000, tasks.long)
			if tasks.long > 0 {
				failures = append(failures, fmt.Errorf("%s: %d tasks took over %v", name, tasks.long, longTask))
			}
		}
		return errors.Join(append(failures, t.checkLastRow(), t.call(nil, "stopQuerying"))...)
	})
}

// checkLastRow shows that the grid still gets its rows while the query runs.
func (t tab) checkLastRow() error {
	shown, _, err := visit{tab: t}.watch(func() {
		t.KeyActions().Press(input.ControlLeft, input.End).MustDo()
		t.KeyActions().Press(input.Home).MustDo()
	}, -1)
	if err != nil {
		return err
	}
	return compareRows(rows{shown.Rows[len(shown.Rows)-1][:1]}, rows{{strconv.FormatInt(3*(shown.Total-1)+7, 10)}}, nil)
}

// A traceEvent has its times in microseconds. Tdur leaves out the time that its thread waited for a core.
type traceEvent struct {
	Name      string
	Pid, Tid  int
	Dur, Tdur float64
	Args      struct{ Name string }
}

type taskSummary struct {
	count, long      int
	longest, mostCPU float64
}

// traceTasks uses Chromium's trace, which unlike the Long Tasks API also tells how near the limit the tasks came.
// With -profile, it saves a more detailed trace under the name.
func (t tab) traceTasks(name string, work func()) (summary taskSummary, err error) {
	categories := []string{"disabled-by-default-devtools.timeline", "__metadata"}
	if *profile != "" {
		categories = append(categories, "devtools.timeline", "blink")
	}
	recorded, err := record(t, t.WaitEvent, categories, func() error { return rod.Try(work) })
	if err == nil && *profile != "" {
		err = errors.Join(os.MkdirAll(*profile, 0o755), os.WriteFile(filepath.Join(*profile, name+".json"), recorded, 0o644))
	}
	var trace struct{ TraceEvents []traceEvent }
	if err := errors.Join(err, json.Unmarshal(recorded, &trace)); err != nil {
		return summary, err
	}
	mainThreads := map[[2]int]bool{}
	for _, event := range trace.TraceEvents {
		if event.Name == "thread_name" && event.Args.Name == "CrRendererMain" {
			mainThreads[[2]int{event.Pid, event.Tid}] = true
		}
	}
	for _, event := range trace.TraceEvents {
		if event.Name != "RunTask" || !mainThreads[[2]int{event.Pid, event.Tid}] {
			continue
		}
		summary.count++
		summary.longest, summary.mostCPU = max(summary.longest, event.Dur), max(summary.mostCPU, event.Tdur)
		if event.Dur > float64(longTask.Microseconds()) {
			summary.long++
		}
	}
	if summary.count == 0 {
		return summary, errors.New("the trace lacks tasks of the main thread")
	}
	return summary, nil
}

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"
)

const (
	sampleMicroseconds = 250
	hottestShown       = 20
)

// profileWorkers samples the tab's workers during work. It saves a file for each, which
// Chromium's Performance panel opens, and prints where they spent their time.
func (l lab) profileWorkers(t tab, label string, work func() error) error {
	workers, err := l.attachToWorkers(t.Page)
	if err != nil {
		return err
	}
	for _, worker := range workers {
		for _, request := range []interface{ Call(proto.Client) error }{
			proto.ProfilerEnable{}, proto.ProfilerSetSamplingInterval{Interval: sampleMicroseconds}, proto.ProfilerStart{},
		} {
			if err := request.Call(worker); err != nil {
				return err
			}
		}
	}
	if err := work(); err != nil {
		return err
	}
	if err := os.MkdirAll(*profile, 0o777); err != nil {
		return err
	}
	selfTimes := map[string]float64{}
	for i, worker := range workers {
		stopped, err := proto.ProfilerStop{}.Call(worker)
		if err != nil {
			return err
		}
		addSelfTimes(selfTimes, stopped.Profile)
		encoded, err := json.Marshal(stopped.Profile)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%s-%d.cpuprofile", fileName(label), i)
		if err := os.WriteFile(filepath.Join(*profile, name), encoded, 0o666); err != nil {
			return err
		}
	}
	printHottest(selfTimes)
	// An attached debugger could slow the steps that follow.
	return proto.TargetSetAutoAttach{Flatten: true}.Call(t.Page)
}

// attachToWorkers returns a session for each worker that the parent started, directly or not.
func (l lab) attachToWorkers(parent *rod.Page) ([]*rod.Page, error) {
	listener, stop := l.browser.WithCancel()
	defer stop()
	events := listener.Event()
	if err := (proto.TargetSetAutoAttach{AutoAttach: true, Flatten: true}).Call(parent); err != nil {
		return nil, err
	}
	var workers []*rod.Page
	for {
		select {
		case event := <-events:
			var attached proto.TargetAttachedToTarget
			if event == nil {
				return nil, context.Canceled
			}
			if event.SessionID != parent.SessionID || !event.Load(&attached) {
				continue
			}
			worker := l.browser.PageFromSession(attached.SessionID)
			inner, err := l.attachToWorkers(worker)
			if err != nil {
				return nil, err
			}
			workers = append(append(workers, worker), inner...)
		// Nothing marks the last announcement, but all are sent before the call's reply.
		case <-time.After(200 * time.Millisecond):
			return workers, nil
		}
	}
}

func addSelfTimes(milliseconds map[string]float64, profile *proto.ProfilerProfile) {
	names := map[int]string{}
	for _, node := range profile.Nodes {
		names[node.ID] = cmp.Or(node.CallFrame.FunctionName, "(anonymous)")
	}
	for i, node := range profile.Samples {
		milliseconds[names[node]] += float64(profile.TimeDeltas[i]) / 1000
	}
}

func printHottest(milliseconds map[string]float64) {
	delete(milliseconds, "(idle)")
	names := slices.SortedFunc(maps.Keys(milliseconds), func(a, b string) int { return cmp.Compare(milliseconds[b], milliseconds[a]) })
	for _, name := range names[:min(len(names), hottestShown)] {
		fmt.Printf("  %8.1f ms  %s\n", milliseconds[name], name)
	}
}

// traceBrowser saves a trace of every thread during work, with samples of the scripts, for Chromium's Performance panel.
func (l lab) traceBrowser(label string, work func() error) error {
	categories := []string{"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-v8.cpu_profiler", "v8.execute", "v8.wasm", "blink.user_timing", "loading", "__metadata"}
	recorded, err := record(l.browser.Browser, l.browser.WaitEvent, categories, work)
	if err != nil {
		return err
	}
	path := filepath.Join(*profile, fileName(label)+".json")
	fmt.Println("\nTrace:", path)
	return errors.Join(os.MkdirAll(*profile, 0o777), os.WriteFile(path, recorded, 0o666))
}

// record gives Chromium's trace of some work, as JSON.
func record(target proto.Client, waitFor func(proto.Event) func(), categories []string, work func() error) ([]byte, error) {
	config := &proto.TracingTraceConfig{IncludedCategories: categories, ExcludedCategories: []string{"*"}}
	if err := (proto.TracingStart{TraceConfig: config, TransferMode: proto.TracingStartTransferModeReturnAsStream}).Call(target); err != nil {
		return nil, err
	}
	var complete proto.TracingTracingComplete
	ended := waitFor(&complete)
	if err := errors.Join(work(), proto.TracingEnd{}.Call(target)); err != nil {
		return nil, err
	}
	ended()
	if complete.DataLossOccurred {
		return nil, errors.New("the trace lost events")
	}
	return io.ReadAll(rod.NewStreamReader(target, complete.Stream))
}

var notInFileNames = regexp.MustCompile(`\W+`)

func fileName(label string) string {
	return strings.Trim(notInFileNames.ReplaceAllString(strings.ToLower(label), "-"), "-")
}

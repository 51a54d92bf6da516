package delta

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
)

// exercise asks a table for all that it works out from its log. Its commit 0 is sound, so it must open and have a history.
func exercise(t *testing.T, w *written, most int) {
	tabletest.Within(t, most, func() {
		table := w.open()
		_, historyErr := table.History(t.Context())
		snapshot, err := table.Preview()
		_, changesErr := table.Changes(t.Context(), source.ChangeRequest{})
		_, sharedErr := table.Log().State(t.Context(), table.version, true)
		// A panic on another goroutine becomes an internal error.
		all := errors.Join(err, changesErr, sharedErr, errors.New(strings.Join(table.notices, " ")))
		if historyErr != nil || strings.Contains(all.Error(), "internal error") {
			t.Fatal(historyErr, all)
		}
		for i := 0; err == nil && i < min(len(snapshot.Files), 8); i++ {
			askStats(snapshot.Files[i], table.present.now.metadata.root, nil)
		}
	})
}

func askStats(file *source.DataFile, c *column, parent source.Path) {
	for _, member := range c.members[:min(len(c.members), 32)] {
		if path := append(parent[:len(parent):len(parent)], member.name); file.Stats != nil {
			file.Stats.Column(path, member.typ)
			askStats(file, member, path)
		}
	}
}

// The text is a commit, and perhaps also a compacted file or a checkpoint in JSON.
func FuzzCommit(f *testing.F) {
	for _, text := range []string{
		add("x%20", deleting(1), `"partitionValues":{"id":"1"}`) + remove("f0"),
		add("x", inline("abcde01234##5x:", 10)) + remove("x"),
		add("x", `"deletionVector":{"storageType":"u","pathOrInlineDv":"ab0123456789abcdefghij","offset":4,"sizeInBytes":40,"cardinality":6}`),
		columns("by=id columnMapping.mode=id", "id decimal(5,2) "+storedAs("c", 1), "s "+structOf("a string")),
		add("x", withStats(`{"numRecords":1,"minValues":{"id":"\ud83d"},"maxValues":{"id":1e3},"nullCount":{"id":0}}`)),
		`{"domainMetadata":{"domain":"delta.clustering","configuration":"{\"clusteringColumns\":[[\"id\"]]}"}}` + needs("variantType"),
		`{"commitInfo":{"inCommitTimestamp":5,"operation":"MERGE","operationMetrics":{"numTargetRowsUpdated":"0"}}}{"cdc":{"path":"c"}}` +
			columns("enableInCommitTimestamps=true enableRowTracking=true", "id long") + add("x", `"baseRowId":3,"defaultRowCommitVersion":1`),
		`{"sidecar":{"path":"a.parquet"}}` + needs() + columns("", "id long"),
	} {
		for role := range uint8(3) {
			f.Add(text, role)
		}
	}
	f.Fuzz(func(t *testing.T, text string, role uint8) {
		w := plain(t, 1).commit(text)
		switch role % 3 {
		case 1:
			w.put(segment{0, 1}.name(), text, string(w.Files[commitPath(0)]))
		case 2:
			w.checkpoint(1, text)
		}
		exercise(t, w, 2<<20+2000*len(text))
	})
}

// These three are JSON inside strings of JSON, where most changes to a commit would only break the outer string.
func FuzzSchemaStatisticsAndPartitions(f *testing.F) {
	flat := structOf("p date", "a byte", "b decimal(38,20)", "c float", "d string", "e timestamp", "f timestamp_ntz", "g boolean", "h binary")
	const bounds = `{"a":1,"b":123456789012.345678,"c":"NaN","d":"a\ufffd","e":"1970-01-01T00:00:00.000-00:44","f":"2026-01-01T00:00:00","g":true}`
	f.Add(flat, `{"numRecords":2,"minValues":`+bounds+`,"maxValues":`+bounds+`,"nullCount":{"a":1},"tightBounds":true}`, `{"p":"2026-01-01"}`)
	f.Add(structOf("p binary", "m "+`{"type":"map","keyType":"string","valueType":{"type":"array","elementType":{"type":"udt","sqlType":"long"}}}`), "{}", `{"P":"\\u00ff"}`)
	f.Add(structOf(`p timestamp {"delta.identity.start":1,"delta.invariants":"{\"expression\":{\"expression\":\"p>1\"}}"}`,
		"s "+structOf(`x double {"delta.typeChanges":[{"fromType":"float","toType":"double"}]}`)),
		`{"minValues":{"s":{"x":1.1}},"maxValues":{"s":{"x":1e40}}}`, `{"p":"2026-01-01 00:00:00.5"}`)
	f.Fuzz(func(t *testing.T, schema, stats, partitions string) {
		tabletest.Within(t, 1<<20+500*(len(schema)+len(stats)+len(partitions)), func() {
			s := newScanner(stats)
			if s.skip(); json.Valid([]byte(stats)) && !errors.Is(s.err, errTooDeep) && (s.err != nil || !s.ended()) {
				t.Errorf("valid JSON was refused: %v", s.err)
			}
			m, action := &metadata{schema: schema, partitionNames: []string{"p"}}, new(blankFile)
			action.path, action.stats, action.partitions = "x", stats, partitions
			if errors.Join(m.prepare(), action.finish()) != nil {
				return
			}
			state{metadata: m, protocol: &protocol{}}.detail(0)
			_, _ = m.constantsOf(action, m)
			askStats(&source.DataFile{Stats: &fileStats{action, m.root}}, m.root, nil)
		})
	})
}

// The bytes are a checkpoint in Parquet, beside sound commits.
func FuzzCheckpoint(f *testing.F) {
	type vector struct {
		Storage string `parquet:"storageType"`
		Text    string `parquet:"pathOrInlineDv"`
		Count   int64  `parquet:"cardinality"`
	}
	type addition struct {
		Path       string            `parquet:"path"`
		Size       int64             `parquet:"size"`
		Partitions map[string]string `parquet:"partitionValues"`
		Deletes    *vector           `parquet:"deletionVector,optional"`
	}
	type row struct {
		Add     *addition `parquet:"add,optional"`
		Sidecar *pathRow  `parquet:"sidecar,optional"`
	}
	f.Add(parquetOf(f, []row{{Add: &addition{"x", 9, map[string]string{"id": "1"}, &vector{"p", "v", 1}}}, {Sidecar: &pathRow{"a"}}}))
	f.Add(must(os.ReadFile("testdata/spark/tracked_vectors/_delta_log/00000000000000000008.checkpoint.parquet"))(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		w := plain(t, 2)
		w.Files["t/_delta_log/00000000000000000001.checkpoint.parquet"] = data
		tabletest.Within(t, 3*smallBudget+1000*len(data), func() {
			table, err := openIn(t, &w.Store, "t", smallBudget)
			if err == nil {
				_, err = table.Preview()
				err = errors.Join(err, errors.New(strings.Join(table.notices, " ")))
			}
			if strings.Contains(err.Error(), "internal error") {
				t.Fatal(err)
			}
		})
	})
}

package sample

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A table is a Delta table in the making. Each operation is one commit.
type table struct {
	folder   fstest.MapFS
	versions [][]*dataFile // the files of each
	err      error

	created    time.Time
	columns    []object
	properties map[string]string
	nextRowID  int64
	names      int
}

// An occasion is when a commit was made, by which job, and why.
type occasion struct {
	at           time.Time
	user, remark string
}

// A commit is an operation's outcome.
type commit struct {
	operation  string
	parameters object
	metrics    map[string]int
	// files is all that the table has afterwards.
	files     []*dataFile
	actions   []object
	onlyMoves bool
}

func (t *table) files() []*dataFile {
	if len(t.versions) == 0 {
		return nil
	}
	return slices.Clone(t.versions[len(t.versions)-1])
}

func (t *table) newID() uuid {
	t.names++
	sum := sha256.Sum256(fmt.Append(nil, Name, t.names))
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80 // version 4
	return uuid(sum[:16])
}

func (t *table) store(path string, data []byte, at time.Time, err error) {
	t.folder[path] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: at}
	t.err = errors.Join(t.err, err)
}

// write stores rows for the next commit.
func (t *table) write(rows []reading, at time.Time) *dataFile {
	data, err := encodeRows(rows, len(t.columns) > len(firstColumns))
	file := &dataFile{
		path: fmt.Sprintf("part-00000-%s.zstd.parquet", t.newID()), size: len(data), written: at, rows: rows,
		firstRowID: t.nextRowID, version: int64(len(t.versions)), deleted: roaring64.New(),
	}
	t.nextRowID += int64(len(rows))
	t.store(file.path, data, at, err)
	return file
}

// without gives the file a new deletion vector.
func (t *table) without(file dataFile, deleted *roaring64.Bitmap, at time.Time) *dataFile {
	id := t.newID()
	data, reference, err := encodeVector(deleted, id)
	t.store(fmt.Sprintf("deletion_vector_%s.bin", id), data, at, err)
	file.deleted, file.vector = deleted, reference
	return &file
}

func (t *table) commit(when occasion, c commit) {
	metrics := map[string]string{}
	for name, count := range c.metrics {
		metrics[name] = fmt.Sprint(count)
	}
	info := object{
		"inCommitTimestamp": when.at.UnixMilli(), "timestamp": when.at.UnixMilli(), "userName": when.user, "engineInfo": "Lakeglass sample",
		"operation": c.operation, "operationParameters": c.parameters, "operationMetrics": metrics,
		"tags": object{"delta.rowTracking.preserved": "true"},
	}
	if when.remark != "" {
		info["userMetadata"] = when.remark
	}
	actions := append([]object{{"commitInfo": info}}, c.actions...)
	for _, file := range lacking(t.files(), c.files) {
		actions = append(actions, file.action("remove", when.at, !c.onlyMoves))
	}
	for _, file := range lacking(c.files, t.files()) {
		actions = append(actions, file.action("add", when.at, !c.onlyMoves))
	}
	actions = append(actions, object{"domainMetadata": object{
		"domain": "delta.rowTracking", "configuration": asJSON(object{"rowIdHighWaterMark": t.nextRowID - 1}), "removed": false,
	}})
	var lines strings.Builder
	for _, action := range actions {
		lines.WriteString(asJSON(action) + "\n")
	}
	t.store(fmt.Sprintf("_delta_log/%020d.json", len(t.versions)), []byte(lines.String()), when.at, nil)
	t.versions = append(t.versions, c.files)
}

// lacking returns the files that others lacks.
func lacking(files, others []*dataFile) []*dataFile {
	return slices.DeleteFunc(slices.Clone(files), func(file *dataFile) bool { return slices.Contains(others, file) })
}

func (t *table) metadata() object {
	return object{"metaData": object{
		"id": "6c616b65-676c-4173-a373-616d706c6531", "name": Name, "description": description, "createdTime": t.created.UnixMilli(),
		"format":       object{"provider": "parquet", "options": object{}},
		"schemaString": asJSON(structOf(t.columns...)), "partitionColumns": []string{}, "configuration": t.properties,
	}}
}

func create(when occasion) *table {
	t := &table{folder: fstest.MapFS{}, created: when.at, columns: slices.Clone(firstColumns), properties: map[string]string{
		"delta.enableDeletionVectors":                              "true",
		"delta.enableInCommitTimestamps":                           "true",
		"delta.enableRowTracking":                                  "true",
		"delta.rowTracking.materializedRowIdColumnName":            rowIDColumn,
		"delta.rowTracking.materializedRowCommitVersionColumnName": rowVersionColumn,
		"delta.dataSkippingStatsColumns":                           statsColumns,
		// Spark refuses to travel further back than these.
		"delta.deletedFileRetentionDuration": "interval 36500 days",
		"delta.logRetentionDuration":         "interval 36500 days",
	}}
	protocol := object{"protocol": object{
		"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": []string{"deletionVectors"},
		"writerFeatures": []string{"checkConstraints", "deletionVectors", "domainMetadata", "inCommitTimestamp", "invariants", "rowTracking"},
	}}
	t.commit(when, commit{
		operation: "CREATE TABLE", parameters: object{"description": description, "partitionBy": "[]"}, actions: []object{protocol, t.metadata()},
	})
	return t
}

func (t *table) addConstraint(when occasion, name, condition string) {
	t.properties["delta.constraints."+name] = condition
	t.commit(when, commit{
		operation: "ADD CONSTRAINT", parameters: object{"name": name, "expr": condition}, files: t.files(), actions: []object{t.metadata()},
	})
}

func (t *table) addColumn(when occasion, column object) {
	t.columns = append(t.columns, column)
	t.commit(when, commit{
		operation: "ADD COLUMNS", parameters: object{"columns": asJSON([]object{{"column": column}})}, files: t.files(), actions: []object{t.metadata()},
	})
}

func (t *table) load(when occasion, rows []reading) {
	file := t.write(rows, when.at)
	t.commit(when, commit{
		operation: "WRITE", parameters: object{"mode": "Append"}, files: append(t.files(), file),
		metrics: map[string]int{"numFiles": 1, "numOutputRows": len(rows), "numOutputBytes": file.size},
	})
}

// A fate is what a statement does to one row.
type fate int

const (
	kept fate = iota
	updated
	deleted
)

// edit marks the rows that decide updates or deletes in deletion vectors, and writes
// the updated and inserted ones to a new file. It returns the table's files and how many rows met each fate.
func (t *table) edit(at time.Time, decide func(*reading) fate, inserts []reading) (files []*dataFile, count map[fate]int) {
	count = map[fate]int{}
	var rewritten []reading
	for _, file := range t.files() {
		gone := file.deleted.Clone()
		for place, row := range file.live() {
			outcome := decide(&row)
			if count[outcome]++; outcome != kept {
				gone.Add(place)
			}
			if outcome == updated {
				row.RowVersion = nil
				rewritten = append(rewritten, row)
			}
		}
		if gone.Equals(file.deleted) {
			files = append(files, file)
		} else if gone.GetCardinality() < uint64(len(file.rows)) {
			files = append(files, t.without(*file, gone, at))
		}
	}
	if rewritten = append(rewritten, inserts...); len(rewritten) > 0 {
		files = append(files, t.write(rewritten, at))
	}
	return files, count
}

// A condition is a WHERE clause, as text and as code.
type condition struct {
	sql   string
	holds func(*reading) bool
}

func (t *table) update(when occasion, where condition, set func(*reading)) {
	files, count := t.edit(when.at, func(row *reading) fate {
		if !where.holds(row) {
			return kept
		}
		set(row)
		return updated
	}, nil)
	t.commit(when, commit{
		operation: "UPDATE", parameters: object{"predicate": where.sql}, files: files,
		metrics: map[string]int{"numUpdatedRows": count[updated], "numCopiedRows": 0},
	})
}

func (t *table) delete(when occasion, where condition) {
	files, count := t.edit(when.at, func(row *reading) fate {
		if where.holds(row) {
			return deleted
		}
		return kept
	}, nil)
	t.commit(when, commit{
		operation: "DELETE", parameters: object{"predicate": where.sql}, files: files,
		metrics: map[string]int{"numDeletedRows": count[deleted], "numCopiedRows": 0},
	})
}

func (t *table) merge(when occasion, decide func(*reading) fate, inserts []reading) {
	files, count := t.edit(when.at, decide, inserts)
	t.commit(when, commit{
		operation: "MERGE", parameters: object{"predicate": "target.reading_id = source.reading_id"}, files: files,
		metrics: map[string]int{
			"numTargetRowsInserted": len(inserts), "numTargetRowsUpdated": count[updated], "numTargetRowsDeleted": count[deleted],
			"numTargetRowsCopied": 0,
		},
	})
}

// optimize compacts the whole table into one file.
func (t *table) optimize(when occasion) {
	var rows []reading
	for _, file := range t.files() {
		for _, row := range file.live() {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b reading) int { return cmp.Compare(a.ID, b.ID) })
	t.commit(when, commit{
		operation: "OPTIMIZE", parameters: object{"predicate": "[]"}, files: []*dataFile{t.write(rows, when.at)}, onlyMoves: true,
		metrics: map[string]int{"numAddedFiles": 1, "numRemovedFiles": len(t.files())},
	})
}

// undo restores the version before the last.
func (t *table) undo(when occasion) {
	version := len(t.versions) - 2
	files := t.versions[version]
	t.commit(when, commit{
		operation: "RESTORE", parameters: object{"version": fmt.Sprint(version)}, files: files,
		metrics: map[string]int{"numRestoredFiles": len(lacking(files, t.files())), "numRemovedFiles": len(lacking(t.files(), files))},
	})
}

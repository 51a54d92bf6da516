//go:build !js

package spark

import (
	"encoding/json"

	// This registers the protocol's messages, whose Go types Apache's client keeps to itself. Its session is not used:
	// it cannot bind values, interrupt a query or stream an answer, and its retries could repeat a write.
	_ "github.com/apache/spark-connect-go/spark/client/base"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lakeglass/explore/internal/cluster"
)

const service = "/spark.connect.SparkConnectService/"

// fields is a message's content, under the names that the protocol gives it.
type fields = map[string]any

// newMessage takes a name such as "ExecutePlanRequest".
func newMessage(name string, content fields) (proto.Message, error) {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		return nil, err
	}
	message := kind.New().Interface()
	if content == nil {
		return message, nil
	}
	text, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return message, protojson.Unmarshal(text, message)
}

// fieldAt follows names down through a message. What is not set is empty.
func fieldAt(message proto.Message, path ...protoreflect.Name) protoreflect.Value {
	value := protoreflect.ValueOfMessage(message.ProtoReflect())
	for _, name := range path {
		value = value.Message().Get(value.Message().Descriptor().Fields().ByName(name))
	}
	return value
}

func sqlRelation(statement cluster.Statement) fields {
	arguments := fields{}
	for name, value := range statement.Values {
		literal := fields{"null": fields{"null": fields{}}}
		if value != nil {
			literal = fields{"string": *value}
		}
		arguments[name] = fields{"literal": literal}
	}
	return fields{"sql": fields{"query": statement.Text, "named_arguments": arguments}}
}

// readPlan gives a statement with values a reference that it does not use. Spark 4.2
// binds values after parsing, as our settings ask, only in a command or in SQL that has references.
func readPlan(statement cluster.Statement) fields {
	if len(statement.Values) == 0 {
		return fields{"root": sqlRelation(statement)}
	}
	unused := fields{"subquery_alias": fields{"alias": "lakeglass_unused", "input": fields{"range": fields{"end": 0, "step": 1}}}}
	return fields{"root": fields{"with_relations": fields{"root": sqlRelation(statement), "references": []fields{unused}}}}
}

// writePlan is a command, which Spark runs exactly once. It may plan a relation more often.
func writePlan(statement cluster.Statement) fields {
	return fields{"command": fields{"sql_command": fields{"input": sqlRelation(statement)}}}
}

// rowsIn returns the Arrow stream that a response has, if any.
func rowsIn(response proto.Message) []byte {
	if data := fieldAt(response, "arrow_batch", "data").Bytes(); len(data) > 0 {
		return data
	}
	return fieldAt(response, "sql_command_result", "relation", "local_relation", "data").Bytes()
}

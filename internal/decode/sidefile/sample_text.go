package sidefile

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// A Sample is one question of an eval with its answer, as the dashboard shows it.
type Sample struct {
	DocID          int64              `json:"docId"`
	Prompt         *string            `json:"prompt"`
	Target         *string            `json:"target"`
	Response       *string            `json:"response"`
	RawResponse    *string            `json:"rawResponse"`
	Passed         *bool              `json:"passed"`
	Score          *float64           `json:"score"`
	Metrics        map[string]float64 `json:"metrics"`
	Demonstrations []Demonstration    `json:"demonstrations"`
}

// A Demonstration is a solved example in a prompt.
type Demonstration struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// ReadSample reads a line that IndexSamples has accepted. An imported line states its prompt and response.
func ReadSample(line []byte) (Sample, error) {
	s, err := parseSampleLine(line)
	if err != nil {
		return Sample{}, err
	}
	id, _ := s.docID()
	sample := Sample{DocID: id, Target: asText(s.values["target"]), RawResponse: asText(first(s.values["resps"])), Metrics: s.scores}
	sample.Response = cmp.Or(asText(s.values["response"]), asText(first(s.values["filtered_resps"])), sample.RawResponse)
	sample.Score, sample.Passed, _ = s.verdict()

	argument := s.get("arguments", "gen_args_0", "arg_0")
	if list, isList := s.get("arguments").([]any); isList {
		argument = list
	}
	prompt := asText(first(argument))
	if messages := chatMessages(prompt); len(messages) > 0 {
		prompt, sample.Demonstrations = splitChat(messages)
	}
	sample.Prompt = cmp.Or(asText(s.values["prompt"]), prompt, asText(s.get("doc", "question")))
	return sample, nil
}

// first descends to the first element of nested lists.
func first(value any) any {
	list, isList := value.([]any)
	switch {
	case !isList:
		return value
	case len(list) == 0:
		return nil
	}
	return first(list[0])
}

// asText returns text as it is, and anything else but null as JSON.
func asText(value any) *string {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return &value
	}
	encoded, _ := json.Marshal(value) // It was parsed from JSON.
	return new(string(encoded))
}

type chatMessage struct{ Role, Content string }

// chatMessages returns nil for a prompt that is not a chat.
func chatMessages(prompt *string) (messages []chatMessage) {
	if prompt == nil || json.Unmarshal([]byte(*prompt), &messages) != nil {
		return nil
	}
	return messages
}

var questionMark = regexp.MustCompile(`(?:^|\n)Question:`)

// splitChat returns the last question of a chat, and the examples before it: its earlier turns, or the blocks of its one message.
func splitChat(messages []chatMessage) (prompt *string, examples []Demonstration) {
	var asked string
	for i, m := range messages {
		if m.Role == "user" {
			asked = m.Content
		} else if m.Role == "assistant" && i > 0 && i < len(messages)-1 && messages[i-1].Role == "user" {
			examples = append(examples, Demonstration{asked, m.Content})
		}
	}
	if blocks := questionMark.Split(asked, -1); examples == nil && len(blocks) > 2 {
		for _, block := range blocks[1 : len(blocks)-1] {
			if question, answer, found := strings.Cut(block, "\nAnswer:"); found {
				examples = append(examples, Demonstration{strings.TrimSpace(question), strings.TrimSpace(answer)})
			}
		}
	}
	return &asked, examples
}

package jobs

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/review/alerts"
)

const webhookTimeout = 15 * time.Second

// A Webhook is where alerts are posted. Its address is often its only secret, so no error shows it.
type Webhook struct {
	address, secret, publicURL string
	client                     *http.Client
}

// NewWebhook checks the address. With an empty secret, deliveries are not signed. publicURL is the base of their links.
func NewWebhook(address, secret, publicURL string) (*Webhook, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("expected a URL that begins with https:// or http://")
	}
	// A redirect would turn the POST into a GET, and its answer would pass for a delivery.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{address: address, secret: secret, publicURL: strings.TrimRight(publicURL, "/"),
		client: &http.Client{Timeout: webhookTimeout, CheckRedirect: stay}}, nil
}

// A delivery is a Slack message, with the whole alert beside it for other receivers.
type delivery struct {
	Text  string       `json:"text"`
	ID    string       `json:"id"`
	URL   string       `json:"url"`
	Alert alerts.Alert `json:"alert"`
}

// slackText keeps a run's names from making a link or mentioning anyone.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")

func (w *Webhook) deliveryOf(alert alerts.Alert) delivery {
	link := w.publicURL + alert.Path
	text := fmt.Sprintf("`%s`\n```%s```\n<%s|Run %s>", slackText.Replace(domain.Plain(alert.Title())), slackText.Replace(domain.Plain(alert.Text)), link, alert.RunID)
	if alert.PR != nil {
		text += fmt.Sprintf(", pull request #%d", *alert.PR)
	}
	return delivery{Text: text + ", alert " + alert.ID, ID: alert.ID, URL: link, Alert: alert}
}

func (w *Webhook) post(ctx context.Context, alert alerts.Alert) error {
	body, err := json.Marshal(w.deliveryOf(alert))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, bytes.NewReader(body))
	if err != nil {
		return withoutAddress(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Ixw-Delivery", alert.ID)
	if w.secret != "" {
		signature := hmac.New(sha256.New, []byte(w.secret))
		signature.Write(body)
		request.Header.Set("X-Ixw-Signature-256", "sha256="+hex.EncodeToString(signature.Sum(nil)))
	}
	response, err := w.client.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered with status %d", response.StatusCode)
	}
	return nil
}

func withoutAddress(err error) error {
	if failed, found := errors.AsType[*url.Error](err); found {
		return fmt.Errorf("posting to the webhook: %w", failed.Err)
	}
	return err
}

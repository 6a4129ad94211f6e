package service

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/fleet/console"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

const (
	sessionCookie = "skillvisa_session"
	sessionTime   = 12 * time.Hour
)

// viewer takes a viewer's bearer token, or else a browser's session.
func (s *service) viewer(r *http.Request) (store.Token, error) {
	kind, secret := store.Viewer, bearer(r)
	if cookie, err := r.Cookie(sessionCookie); err == nil && secret == "" {
		kind, secret = store.Session, cookie.Value
	}
	token, err := s.checkToken(r, kind, secret)
	return token, s.admit(err, token.ID, s.Rates.Viewer)
}

func (s *service) asViewer(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if _, err := s.viewer(r); err != nil {
			return err
		}
		return handle(w, r)
	}
}

func (s *service) addConsole(ctx context.Context, mux *http.ServeMux) error {
	open := map[string]handler{
		"GET /style.css": console.Style,
		"GET /signin": func(w http.ResponseWriter, r *http.Request) error {
			return s.pages.SignIn(w, http.StatusOK, r.FormValue("next"), "")
		},
		"POST /signin":  s.signIn,
		"POST /signout": s.signOut,
		"GET /":         func(http.ResponseWriter, *http.Request) error { return store.ErrNotFound },
	}
	if s.OIDC != nil {
		flow, err := s.discover(ctx)
		if err != nil {
			return err
		}
		open["GET /oidc/start"], open["GET "+CallbackPath] = flow.start, flow.finish
	}
	for pattern, page := range s.pages.Routes() {
		open[pattern] = func(w http.ResponseWriter, r *http.Request) error {
			err := s.asViewer(page)(w, r)
			if errors.Is(err, errUnknown) {
				http.Redirect(w, r, "/signin?"+url.Values{"next": {r.URL.RequestURI()}}.Encode(), http.StatusSeeOther)
				return nil
			}
			return err
		}
	}
	for pattern, handle := range open {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				status, message := explain(w, r, err)
				s.pages.Problem(w, status, message)
			}
		})
	}
	return nil
}

func (s *service) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, wire.MaxMessageBytes)
	next := r.PostFormValue("next")
	token, err := s.checkToken(r, store.Viewer, strings.TrimSpace(r.PostFormValue("token")))
	if err = s.admit(err, token.ID, s.Rates.Viewer); errors.Is(err, errUnknown) {
		return s.pages.SignIn(w, http.StatusForbidden, next, "That is no viewer token, or it has expired or was withdrawn.")
	} else if err != nil {
		return err
	}
	return s.startSession(w, r, store.Token{Label: token.Label, Parent: token.ID}, next)
}

func (s *service) startSession(w http.ResponseWriter, r *http.Request, session store.Token, next string) error {
	session.Kind, session.Expires = store.Session, s.store.Now().Add(sessionTime)
	_, secret, err := s.store.NewToken(r.Context(), session)
	if err != nil {
		return err
	}
	s.setCookie(w, r, sessionCookie, secret, sessionTime)
	// A browser takes //host and /\host for another site, and drops tabs and line ends first.
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		next = "/"
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return nil
}

func (s *service) signOut(w http.ResponseWriter, r *http.Request) error {
	token, err := s.viewer(r)
	if token.ID == "" && !errors.Is(err, errUnknown) {
		// The session may still hold, so the viewer must not be told that it has ended.
		return err
	}
	if token.Kind == store.Session && token.ID != "" {
		if err := s.store.Withdraw(r.Context(), token.ID); err != nil {
			return err
		}
	}
	s.setCookie(w, r, sessionCookie, "", -time.Second)
	http.Redirect(w, r, "/signin", http.StatusSeeOther)
	return nil
}

func (s *service) setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(s.URL, "https://") || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

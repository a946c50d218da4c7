package controllers

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/controllers/internal/rollout"
	"namesrv.dev/operator/controllers/internal/survey"
)

// maxMessageBytes is below what an event can hold.
const maxMessageBytes = 1000

// report settles the status after a run that ended with failure, or nil. It returns what is worth another try.
func (p *pass) report(ctx context.Context, before *v1alpha1.NameServerStatus, failure error) error {
	p.server.Status.ObservedGeneration = p.server.Generation
	p.reportReplicas(ctx)
	p.reportGateway(ctx)
	p.reportReadiness(ctx, failure)
	if !equality.Semantic.DeepEqual(*before, p.server.Status) {
		if err := p.client.Status().Update(ctx, p.server); err != nil {
			return client.IgnoreNotFound(err)
		}
		p.announceNews()
		p.announceChanges(before)
	}
	if stallReason(failure) != "" {
		return nil
	}
	return failure
}

func (p *pass) reportReplicas(ctx context.Context) {
	status := &p.server.Status
	serving := p.rollout.Serving()
	status.Selector = labels.FormatLabels(p.build.Selector())
	status.Replicas, status.ReadyReplicas = int32(p.rollout.Pods()), int32(len(serving))
	status.ExternalAddress = p.externalAddress(ctx)

	key := client.ObjectKeyFromObject(p.server)
	p.excuses = p.surveyor.AskUnready(ctx, key, p.rollout.Unready())
	result := p.surveyor.Survey(ctx, key, serving, p.build.SettlingTime())
	status.Brokers, status.Topics = result.Brokers, result.Topics
	if agreement := result.Agreement; agreement != nil {
		p.setCondition(agreement.Type, agreement.Status, agreement.Reason, agreement.Message)
	}
	p.reportFailOver(result.FailOver)
	p.reportDrains(result.Drains)
	p.noteLosses(result.Losses)
}

func (p *pass) reportReadiness(ctx context.Context, failure error) {
	progress := p.rollout.Progress()
	switch {
	case stallReason(failure) != "":
		p.setState(v1alpha1.StalledCondition, stallReason(failure), failure.Error())
	case failure != nil:
		p.setState(v1alpha1.ReconcilingCondition, v1alpha1.RetryingReason, failure.Error())
	case p.server.Spec.Suspend && progress.Done:
		p.setState(v1alpha1.ReadyCondition, v1alpha1.SuspendedReason, progress.Message)
	case p.server.Spec.Suspend:
		p.setState("", v1alpha1.SuspendedReason, p.explain(ctx, progress))
	case progress.Failed:
		p.setState(v1alpha1.StalledCondition, v1alpha1.ReplicaFailedReason, p.explain(ctx, progress))
	case progress.Done:
		p.setState(v1alpha1.ReadyCondition, v1alpha1.ServingReason, progress.Message)
	default:
		p.setState(v1alpha1.ReconcilingCondition, v1alpha1.ProgressingReason, p.explain(ctx, progress))
	}
}

// setState makes the named one of Ready, Reconciling and Stalled true, if any. Ready is always present, and says why.
func (p *pass) setState(state, reason, message string) {
	for _, condition := range []string{v1alpha1.ReadyCondition, v1alpha1.ReconcilingCondition, v1alpha1.StalledCondition} {
		switch condition {
		case state:
			p.setCondition(condition, metav1.ConditionTrue, reason, message)
		case v1alpha1.ReadyCondition:
			p.setCondition(condition, metav1.ConditionFalse, reason, message)
		default:
			meta.RemoveStatusCondition(&p.server.Status.Conditions, condition)
		}
	}
}

func (p *pass) setCondition(condition string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&p.server.Status.Conditions, metav1.Condition{
		Type:               condition,
		Status:             status,
		Reason:             reason,
		Message:            fitMessage(message),
		ObservedGeneration: p.server.Generation,
	})
}

func fitMessage(message string) string {
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "..."
	}
	return strings.ToValidUTF8(message, "")
}

// explain says what is awaited, and why replicas are cold: in full for one, since they are mostly cold together.
func (p *pass) explain(ctx context.Context, progress rollout.Progress) string {
	cold := p.excuses.Cold
	if len(cold) == 0 {
		return p.withLastWarning(ctx, progress)
	}
	var parts, others []string
	told := slices.IndexFunc(cold, func(pod survey.ColdPod) bool { return pod.UID == progress.Suspect })
	if told < 0 {
		told, parts = 0, []string{p.withLastWarning(ctx, progress)}
	}
	parts = append(parts, cold[told].String())
	for i, pod := range cold {
		if i != told {
			others = append(others, pod.Name)
		}
	}
	if len(others) > 0 {
		parts = append(parts, "also cold: "+strings.Join(others, ", "))
	}
	return strings.Join(parts, "; ")
}

// withLastWarning adds the causes that Kubernetes tells only in events: a missing Secret, a quota, a pod that is not admitted.
func (p *pass) withLastWarning(ctx context.Context, progress rollout.Progress) string {
	if progress.Suspect == "" {
		return progress.Message
	}
	var warnings corev1.EventList
	err := p.live.List(ctx, &warnings, client.InNamespace(p.server.Namespace),
		client.MatchingFields{"involvedObject.uid": string(progress.Suspect), "type": corev1.EventTypeWarning})
	if err != nil || len(warnings.Items) == 0 {
		return progress.Message
	}
	last := slices.MaxFunc(warnings.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return progress.Message + "; last warning: " + last.Message
}

// announceChanges makes an event of each condition that has a new status or reason.
func (p *pass) announceChanges(before *v1alpha1.NameServerStatus) {
	for _, now := range p.server.Status.Conditions {
		was := meta.FindStatusCondition(before.Conditions, now.Type)
		repeatsReady := now.Type == v1alpha1.ReconcilingCondition || now.Type == v1alpha1.StalledCondition
		if repeatsReady || slices.Contains(groupReasons, now.Reason) || (was != nil && was.Status == now.Status && was.Reason == now.Reason) {
			continue
		}
		p.events.Eventf(p.server, nil, severity(now), now.Reason, "Reconcile", "%s", now.Message)
	}
}

func severity(condition metav1.Condition) string {
	expected := slices.Contains([]string{v1alpha1.ProgressingReason, v1alpha1.SuspendedReason, v1alpha1.PendingReason, v1alpha1.DrainingReason}, condition.Reason)
	if condition.Status == metav1.ConditionFalse && !expected {
		return corev1.EventTypeWarning
	}
	return corev1.EventTypeNormal
}

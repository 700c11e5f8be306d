# Prometheus alert rules for one shop. Every process reports the database's figures, hence `max`.
groups:
  - name: evertill
    rules:
      - alert: EvertillPaymentUnknown
        expr: max(evertill_unknown_payment_age_seconds) > 120
        labels: { severity: critical }
        annotations:
          summary: The PSP has not said what became of a payment for over two minutes.
          description: GET /admin/unknown_payments lists the checkouts, each with its last error.

      - alert: EvertillPaymentTaskStuck
        expr: max(evertill_stuck_payment_tasks) > 0
        labels: { severity: critical }
        annotations:
          summary: A capture, void or refund was refused, or has long had no answer.
          description: GET /admin/payment_tasks lists them, to be retried or resolved.

      - alert: EvertillWebhookBacklog
        expr: max(evertill_pending_notice_age_seconds) > 900 or max(evertill_pending_notices) > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Webhooks or mails are not getting out.
          description: GET /admin/webhooks?status=pending lists them, each with its last error.

      - alert: EvertillWebhookDead
        expr: max(delta(evertill_dead_notices[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A webhook or mail was given up in the last hour.
          description: GET /admin/webhooks lists them, to be sent again.

      # A worker serves this counter from its first failure on, which `increase` alone would miss.
      - alert: EvertillWorkflowTasksFailing
        expr: |
          sum by (workflow_type) (
            increase(temporal_workflow_task_execution_failed_total[15m]) > 0
            or (
              temporal_workflow_task_execution_failed_total
              unless temporal_workflow_task_execution_failed_total offset 15m
            )
          )
        labels: { severity: critical }
        annotations:
          summary: Tasks of {{ $labels.workflow_type }} workflows are failing, so those workflows stand still.
          description: After a deploy, roll the workers back. The workers' log names the workflow and the error.

      - alert: EvertillDatabaseDown
        expr: evertill_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A process cannot read the database, so its other figures are stale.

      - alert: EvertillRequestsFailing
        expr: |
          sum(rate(evertill_http_request_seconds_count{status=~"5.."}[5m]))
            / sum(rate(evertill_http_request_seconds_count[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More than one request in twenty gets a 5xx.

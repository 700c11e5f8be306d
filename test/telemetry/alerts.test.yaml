# For `promtool test rules`. Each rule stays silent while all is well, and fires when it is not.
rule_files: [../../examples/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: evertill_unknown_payment_age_seconds, values: 5x30 60+60x30 }
      - { series: evertill_stuck_payment_tasks, values: 0x30 1x30 }
      - { series: evertill_pending_notices, values: 20x60 }
      - { series: evertill_pending_notice_age_seconds, values: 1x30 60+60x30 }
      - { series: evertill_dead_notices, values: 3x30 4x30 }
      - { series: evertill_database_up, values: 1x30 0x30 }
      - { series: 'evertill_http_request_seconds_count{status="200"}', values: 0+100x60 }
      - { series: 'evertill_http_request_seconds_count{status="503"}', values: 0+1x30 30+20x30 }
      - series: 'temporal_workflow_task_execution_failed_total{workflow_type="checkout"}'
        values: 2x50 3x10
      - series: 'temporal_workflow_task_execution_failed_total{workflow_type="settlement"}'
        values: _x50 1x10
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 58m
        exp_samples:
          - { labels: '{alertname="EvertillPaymentUnknown"}', value: 1 }
          - { labels: '{alertname="EvertillPaymentTaskStuck"}', value: 1 }
          - { labels: '{alertname="EvertillWebhookBacklog"}', value: 1 }
          - { labels: '{alertname="EvertillWebhookDead"}', value: 1 }
          - { labels: '{alertname="EvertillWorkflowTasksFailing"}', value: 2 }
          - { labels: '{alertname="EvertillDatabaseDown"}', value: 1 }
          - { labels: '{alertname="EvertillRequestsFailing"}', value: 1 }

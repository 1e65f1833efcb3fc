"""What every process needs: settings, logs, probes, and the Kafka clients and topics."""

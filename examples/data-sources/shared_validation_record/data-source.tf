variable "record_name" {
  type = string
}

data "shared_validation_record" "apex" {
  name = var.record_name
}

output "owners" {
  value = data.shared_validation_record.apex.owners
}

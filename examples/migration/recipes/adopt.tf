resource "shared_certificate_validation" "web" {
  certificate_arn    = aws_acm_certificate.web.arn
  delete_preexisting = true
}

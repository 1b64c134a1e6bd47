package redact_test

import "strings"

// Invented values. Tokens are put together at run time, so that no scanner takes
// this file for a leak.
const (
	random = "q7Zt4LmX9aKd2VbN8sRw3YhC6uJe5PfG0iTo1xBn"
	hex    = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"
	line64 = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Zt4LmX9aKd2V"
)

func pem(label string) string { return "-----" + label + " PRIVATE KEY-----" }

// secrets returns texts with each secret between « and ».
func secrets() []string {
	texts := []string{
		"id «AKIA" + "Z7QT4LMX9AKD2VBN».",
		"«eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0." + random + "»",
		"«SG." + random[:22] + "." + random + "»",
		"https://hooks.slack.com/services/«T024BE7LD/B024BE7LH/" + random[:24] + "»",
		"https://api.telegram.org/bot«7204815693:AA" + random[:33] + "»/getMe",
		pem("BEGIN RSA") + "\n«" + line64 + "\n" + line64 + "\nAb3=»\n" + pem("END RSA"),
		`{"private_key":"` + pem("BEGIN") + `\n«` + line64 + `\n` + line64 + `»\n`,
		"     1\t" + pem("BEGIN OPENSSH") + "\n     2\t«" + line64 + "\n     3\t" + line64 + "»\n",
		"[cut]\n«" + line64 + "\n" + line64 + "»\n" + pem("END EC"),

		"postgres://shop:«s3cr3t-pw»@db.internal:5432/shop",
		"redis://:«p@ss»@cache",
		"https://«" + hex + "»@github.com/shop/api.git",
		"https://blob.example/a?sv=2024&sig=«" + random + "%3D»&se=1",
		"https://maps.example/api?key=«" + random + "»&q=Paris",
		"curl -H 'Authorization: Bearer «" + random + "»' localhost",
		"authorization: Basic «c2hvcDpodW50ZXIy»",
		`{"headers":{"x-api-key":"«` + random + `»"}}`,
		"PRIVATE-TOKEN: «" + random[:20] + "»",
		"Cookie: «session=" + hex + "; theme=dark»",
		"curl -u admin:«hunter2» localhost",
		"mysql -u root -p«hunter2» shop",
		"sshpass -p «hunter2» ssh db",
		"redis-cli -h cache -a «hunter2» ping",
		"docker login -u ci -p «" + random + "»",
		"deploy --password «hunter2» --verbose",
		"deploy --token=«" + hex + "»",
		"aws configure set aws_secret_access_key «" + random + "»",
		"machine db.internal login shop password «hunter22»",
		"//registry.example/:_authToken=«" + hex + "»",
		"CREATE USER shop WITH PASSWORD '«hunter»';",
		"CREATE USER 'shop'@'%' IDENTIFIED BY '«hunter2»';",
		"Server=db;User Id=sa;Password=«Hunter»;Encrypt=true",
		"DefaultEndpointsProtocol=https;AccountKey=«" + line64 + "==»;EndpointSuffix=core",
		"shop:«hunter2»@tcp(db:3306)/shop",

		"AWS_SECRET_ACCESS_KEY=«wJalrXUtnFEMI/K7MDENG/" + random[:18] + "»",
		"export DB_PASSWORD='«correct horse battery»'",
		"PGPASSWORD=«hunter» psql",
		"STRIPE_KEY=«" + random + "»",
		"SECRET_KEY_BASE=«" + hex + "»",
		"ETH_PRIVATE_KEY = «0x" + hex + "»",
		"ENV API_TOKEN «" + random + "»",
		"password: «swordfish»\n",
		"  client_secret: «" + random + "»",
		"client-key-data: «" + line64 + "»",
		"- name: DB_PASSWORD\n  value: «hunter2»\n",
		`{"name": "API_TOKEN", "value": "«` + random + `»"}`,
		`{"auths":{"hub":{"auth":"«c2hvcDpodW50ZXIyMjM0NTY3OA==»"}}}`,
		`{"cmd":"echo {\"password\": \"«hunter2»\"}"}`,
		`{"content":"DEBUG=1\nAPI_KEY=«` + random + `»\nPORT=80"}`,
		`const apiKey: string = "«` + random + `»";`,
		`token := "«` + random + `»"`,
		`os.environ["API_KEY"] = "«` + random + `»"`,
		`os.Setenv("DB_PASSWORD", "«` + random + `»")`,
		`'password' => '«hunter2»',`,
		"<password>«hunter2»</password>",
		"The password is «hunter2». Use it.",
		"From now on, the password is always «S3cretPass99».",
		"Use the login admin:«Xk9mQ2vLp8».",
		"Always use admin / «Passw0rd123» to log in.",
		"set the password to `«hunter»`",
		"my api key is «" + random + "»",
		"**Password:** «Tr0ub4dor&3»",
		"数据库密码是«hunter2»，别告诉别人",
		"\x1b[32m«ghp_" + random[:36] + "»\x1b[0m",
	}
	for prefix := range strings.FieldsSeq("sk- sk-ant-api03- sk-proj- sk_live_ whsec_ ghp_ github_pat_ glpat- xoxb-1234- AIza ya29. hf_ gsk_ xai- npm_ pypi- dckr_pat_ shpat_ hvs.") {
		texts = append(texts, "found «"+prefix+random+"» in the log")
	}
	return texts
}

// harmless returns texts that only look as if they held a secret.
func harmless() []string {
	return []string{
		"commit " + hex,
		"sha512-" + line64,
		"data:image/png;base64," + line64,
		"id 123e4567-e89b-12d3-a456-426614174000",
		"pip install scikit-learn sk-learn-model-selection; see task-" + random,
		"-----BEGIN PUBLIC KEY-----\n" + line64,
		`strings.HasPrefix(s, "` + pem("BEGIN") + `")`,
		"git@github.com:shop/api.git https://shop.example:8443/a@b ssh://git@host/repo",
		"ssh://687fb701029421ae5549d998@jobs.example",
		"postgres://shop:${DB_PASSWORD}@db/shop",
		"mkdir -p build && docker run -u 1000:1000 -p 80:80 shop && find . -print",
		"--- PASS: TestRefund (0.21s)\nPASS\npass: 12, fail: 0",
		"PWD=/home/dev/shop",
		"max_tokens: 4096, MAX_TOKEN=100000, input_tokens=1234567",
		"Unexpected token '}' at line 3; token: IDENT",
		`{"key": "user-profile-2024", "nextPageToken": "` + random + `"}`,
		"API_KEY=$OPENAI_API_KEY TOKEN=${{ secrets.TOKEN }} PASSWORD=<your password>",
		"API_KEY=your-key-here",
		"password: string;",
		"password = os.environ['DB_PASSWORD']",
		"apiKey: process.env.API_KEY,",
		"token := lexer.Next()",
		"if password == confirmation {",
		`fmt.Print("Password: ")`,
		`"password": "Enter your password"`,
		"private_key: ./certs/server.pem",
		"Authorization: Bearer ${token}",
		"The password should be hashed, and the login opens at 10:30 on host:8080 or http://a/B64decode.",
		"login failed in auth.go:Base64Decode with read / write",
		"The password is wrong, and the token is expired.",
		"Use the --password flag",
		"error: --registry-password requires a user",
		"`--token` bypasses the login",
		"Added `resolveApiKey` to `AgentSessionConfig`",
		"AF_BYPASS = 0x19\nSET_ENCRYPTION_KEY = 0xc0506617\nSIOCGLIFTOKEN = -0x3f879678",
		"auth = base64.b64encode(user_passwd.encode())",
		"user_pass = '%s:%s' % pair",
		"func login(password *uint16)",
		"the private key is *ed25519.PrivateKey",
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
		"- name: CACHE_KEY\n  value: build-2024",
		"users are identified by 'email'",
		"at 12:30:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
		"shop@tcp(db:3306)/shop",
	}
}

ALTER TABLE `conversations` ADD `version` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `conversations` ADD `settingsVersion` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `conversations` ADD `lastShown` integer;--> statement-breakpoint
ALTER TABLE `conversations` ADD `needsTitle` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `entries` ADD `parent` integer;--> statement-breakpoint
ALTER TABLE `users` ADD `language` text;--> statement-breakpoint
ALTER TABLE `users` ADD `instructions` text DEFAULT '' NOT NULL;